"""The kit that every page is made of."""

from app.ui.address import presenting
from app.ui.charts import chart, recipe
from app.ui.controls import Choice, Field, Seed, Slider, Tabs, Toggle, panel
from app.ui.gestures import Click, Drag, Lasso, Stroke, gesture
from app.ui.layout import stage
from app.ui.messages import plain
from app.ui.navigation import go_to, link

__all__ = [
    "Choice",
    "Click",
    "Drag",
    "Field",
    "Lasso",
    "Seed",
    "Slider",
    "Stroke",
    "Tabs",
    "Toggle",
    "chart",
    "gesture",
    "go_to",
    "link",
    "panel",
    "plain",
    "presenting",
    "recipe",
    "stage",
]

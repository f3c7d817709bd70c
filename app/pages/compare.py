"""Which model is better, and is the difference real?"""

from app.panels.compare import views
from app.panels.compare.source import pick_source
from app.ui import Tabs, stage

# The label, what draws the view, and which sweeps have something to show in it.
VIEWS = {
    "table": ("The table", views.table, views.has_figures),
    "differences": ("Is it real?", views.differences, views.has_figures),
    "samples": ("Samples", views.samples, views.has_figures),
    "time": ("Against time", views.time, views.has_figures),
    "settings": ("Against κ, β and mixture size", views.settings, views.varies_a_setting),
    "tuning": ("The tuning", views.tuning, views.was_tuned),
}
VIEW = Tabs("view", "View", {word: label for word, (label, *_) in VIEWS.items()})


def show() -> None:
    picture, side = stage("Which model is better, and is the difference real?", VIEW)
    _, draw, suits = VIEWS[VIEW.value]
    with side:
        source = pick_source(suits)
    if source is None:
        picture.info("Choose one or more finished runs. Those that differ only in their seed make one row.")
    elif views.has_figures(source.table) or suits(source.table):
        draw(source, picture, side)
    else:
        picture.info("No run of this sweep has figures yet. They appear here as the runs finish.")

"""The Python behind the figures of a scene."""

from collections.abc import Callable
from typing import Any

from app.ui import recipe
from engine.explore.scene import Scene

_IMPORT = f"from {Scene.__module__} import Scene\n"


def scene_recipe(function: Callable[..., Any], numbers: str, scene: Scene, **settings: Any) -> str:
    return _IMPORT + recipe(function, numbers, scene=scene, **settings)


def clouds_recipe(scene: Scene, clouds: str = "scene.clouds()") -> str:
    return f"{_IMPORT}\nscene = {scene!r}\nnumbers = list({clouds})\nprint(numbers)\n"

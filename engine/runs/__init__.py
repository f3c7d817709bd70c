"""Runs: folders that hold a config, weights and a history. Only `run` and `weights` import torch."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.runs.run import Run, create_run, load_run

__all__ = ["Run", "create_run", "load_run"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from engine.runs import run

    return getattr(run, name)

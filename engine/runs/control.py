"""Steering a run through its folder. A wish holds until it is replaced, so nobody need be training when it is made."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, TypeAdapter

from engine.config import LIVE_SETTINGS, RunConfig
from engine.runs.files import CHANGES, CONTROL, brief_lock, reading, write_atomically
from engine.runs.record import read_record
from engine.runs.status import read_status

Settings = dict[str, int | float]


class Control(BaseModel):
    wish: Literal["play", "pause", "stop"] = "play"
    pause_at: int = 0  # a paused run goes on as far as this step
    pending: Settings = Field(default_factory=dict)  # changes that the trainer has yet to take


class Change(BaseModel):
    """Settings that hold once `step` steps are done."""

    step: int = Field(ge=0)
    settings: Settings


_CHANGES = TypeAdapter(list[Change])


def play(folder: Path) -> None:
    with _editing(folder) as control:
        control.wish, control.pause_at = "play", 0


def pause(folder: Path) -> None:
    with _editing(folder) as control:
        control.wish, control.pause_at = "pause", 0


def stop(folder: Path) -> None:
    """Ends the training for now. `play` and a trainer take it up again."""
    with _editing(folder) as control:
        control.wish, control.pause_at = "stop", 0


def step(folder: Path, steps: int = 1) -> None:
    """Lets the run do some more steps, and then pause."""
    if steps < 1:
        raise ValueError(f"steps must be at least 1, not {steps}")
    done = read_status(folder).step
    with _editing(folder) as control:
        control.wish, control.pause_at = "pause", max(control.pause_at, done) + steps


def change(folder: Path, **settings: float) -> None:
    """Changes κ, β, the mixture size or `reg_weight` from the next step on."""
    if fixed := [name for name in settings if name not in LIVE_SETTINGS]:
        raise ValueError(f"{', '.join(fixed)} cannot change during a run; {', '.join(LIVE_SETTINGS)} can")
    checked = read_record(folder).config.replace(**settings)
    checked.check_used(*settings)
    if read_status(folder).state == "finished":
        raise ValueError("this run has finished, so its settings are final")
    with _editing(folder) as control:
        control.pending |= {name: getattr(checked, name) for name in settings}


def read_control(folder: Path) -> Control:
    with reading(folder / CONTROL) as path:
        return Control.model_validate_json(path.read_bytes()) if path.exists() else Control()


def read_changes(folder: Path) -> list[Change]:
    """The changes made in mid-run, in order."""
    with reading(folder / CHANGES) as path:
        return _CHANGES.validate_json(path.read_bytes()) if path.exists() else []


def write_changes(folder: Path, changes: Sequence[Change]) -> None:
    """A new run that is given the changes of another makes them at the same steps."""
    write_atomically(folder / CHANGES, _CHANGES.dump_json(sorted(changes, key=lambda c: c.step)), durable=True)


def config_at(config: RunConfig, changes: Sequence[Change], step: int) -> RunConfig:
    """The settings of the step that follows `step` finished ones."""
    return config.replace(**{name: value for c in changes if c.step <= step for name, value in c.settings.items()})


def current_config(folder: Path) -> RunConfig:
    """The settings of the run's next step, with the changes that are still on their way to the trainer."""
    pending = read_control(folder).pending  # read first, as the trainer moves it into the changes
    return config_at(read_record(folder).config, read_changes(folder), read_status(folder).step).replace(**pending)


def take_pending(folder: Path, config: RunConfig, step: int) -> list[Change]:
    """For the trainer: dates the pending changes, and gives all changes. Doing it twice at one step does no harm."""
    with _editing(folder) as control:
        changes = read_changes(folder)
        others = [c for c in changes if c.step != step]
        before, after = config_at(config, others, step), config_at(config, changes, step).replace(**control.pending)
        new = {name: getattr(after, name) for name in LIVE_SETTINGS if getattr(after, name) != getattr(before, name)}
        write_changes(folder, [*others, Change(step=step, settings=new)] if new else others)
        control.pending = {}
    return read_changes(folder)


def adopt(folder: Path, wishes: Control) -> Settings:
    """For a run's copy on another machine: takes the original's wishes. Gives the pending changes that hold already."""
    with _editing(folder) as control:
        held = config_at(read_record(folder).config, read_changes(folder), sys.maxsize)
        taken = {name: value for name, value in wishes.pending.items() if getattr(held, name) == value}
        control.wish, control.pause_at = wishes.wish, wishes.pause_at
        control.pending = dict(wishes.pending.items() - taken.items())
    return taken


def withdraw(folder: Path, taken: Settings) -> None:
    """For the original: these changes are pending no more, unless they have been changed again."""
    with _editing(folder) as control:
        control.pending = dict(control.pending.items() - taken.items())


@contextmanager
def _editing(folder: Path) -> Iterator[Control]:
    read_record(folder)  # leave no files in a folder that is no run
    with brief_lock(folder):
        control = read_control(folder)
        yield control
        write_atomically(folder / CONTROL, control.model_dump_json())

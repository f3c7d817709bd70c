"""Where a run stands, from its folder and its place in the queue together."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine.runs.control import read_control
from engine.runs.status import State, Status, is_training, read_status

Phase = State | Literal["waiting", "starting"]


@dataclass(frozen=True)
class Progress:
    phase: Phase
    status: Status
    place: int | None = None  # in the queue: 1 is next
    playing: bool = False  # it will go on unless someone holds it

    @property
    def is_moving(self) -> bool:
        return self.playing or self.phase in ("waiting", "starting", "running")


def read_progress(folder: Path, place: int | None) -> Progress:
    held = place == 0 or is_training(folder)
    status, wish = read_status(folder), read_control(folder).wish
    phase: Phase
    if status.state == "finished":
        return Progress("finished", status)
    if place:
        phase = "waiting"
    elif held:
        phase = status.state if status.state in ("running", "paused") else "starting"
    elif status.state == "failed" or wish == "play":
        phase = status.state if status.state in ("failed", "created") else "interrupted"
    else:
        phase = "paused" if wish == "pause" else "stopped"
    return Progress(phase, status, place, playing=wish == "play" and (held or bool(place)))

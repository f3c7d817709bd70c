"""run.json: what a run is. Only its name ever changes."""

import json
import platform
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from engine.config import RunConfig
from engine.data.catalogue import DATASETS
from engine.data.spec import DataSpec
from engine.runs.files import RECORD, reading, write_atomically

FORMAT = 1
MAX_NAME_LENGTH = 120


def _versions() -> dict[str, str]:
    libraries = ("slicescope", "torch", "numpy", "safetensors")
    return {"python": platform.python_version()} | {name: version(name) for name in libraries}


class RunRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: int = FORMAT
    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    config: RunConfig  # as at the start; `changes.json` has what was changed since
    data: DataSpec
    versions: dict[str, str] = Field(default_factory=_versions)

    @property
    def total_steps(self) -> int:
        return self.config.total_steps(self.data.sizes.train)

    def epoch_at(self, step: int) -> float:
        return step / self.config.steps_per_epoch(self.data.sizes.train)

    def without_source(self) -> Self:
        """For a run that goes to or comes from another machine: it names no path, and so never opens one."""
        if self.config.data in DATASETS:
            return self
        return self.model_copy(update={"config": self.config.replace(data=f"./{Path(self.data.name).name}")})


def read_record(folder: Path) -> RunRecord:
    if not (folder / RECORD).is_file():
        raise ValueError(f"there is no run at {folder}" + (f": it has no {RECORD}" if folder.is_dir() else ""))
    with reading(folder / RECORD) as path:
        fields = json.loads(path.read_bytes())
        if fields["format"] <= FORMAT:
            return RunRecord.model_validate(fields)
    raise ValueError(f"the run has format {fields['format']}, and this release reads up to {FORMAT}: update SliceScope")


def write_record(folder: Path, record: RunRecord) -> None:
    write_atomically(folder / RECORD, record.model_dump_json(indent=1), durable=True)


def tidy_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ValueError(f"a run's name must have 1 to {MAX_NAME_LENGTH} characters")
    return name

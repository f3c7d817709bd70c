"""A sweep file: which runs to train. Imports no torch."""

import math
import tomllib
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from engine.config import RunConfig
from engine.data.catalogue import DATASETS
from engine.errors import explain
from engine.runs.record import MAX_NAME_LENGTH
from engine.sweeps.tuning import Tuning

MAX_RUNS = 10_000
# All runs are judged on the same examples, or their figures could not stand in one table.
_OF_THE_DATA = ("data", "data_seed", "selection")
# Workers run side by side, and nobody watches one run among hundreds.
_UNLESS_GIVEN = {"threads": 1, "snapshots": 8}

Settings = dict[str, Any]


class Plan(BaseModel):
    """Each grid adds every combination of its lists to the shared `settings`; each of those trains on every seed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    seeds: list[Annotated[int, Field(ge=0, lt=2**32)]] = Field(min_length=1)
    settings: Settings = Field(default_factory=dict)
    grid: list[Settings] = Field(default_factory=lambda: [Settings()], min_length=1)
    tuning: Tuning | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds: each seed may stand only once")
        if self.tuning and self.tuning.seed in self.seeds:
            raise ValueError(f"seed {self.tuning.seed} chooses reg_weight and would flatter it: leave it out of seeds")
        named = {name for settings in (self.settings, *self.grid) for name in settings}
        if unknown := sorted(named - RunConfig.model_fields.keys()):
            raise ValueError(f"there is no setting {unknown[0]}: choose among {', '.join(RunConfig.model_fields)}")
        if listed := [name for name, value in self.settings.items() if isinstance(value, list)]:
            raise ValueError(f"{listed[0]} has one value under [settings]: lists belong in a [[grid]]")
        if "seed" in named:
            raise ValueError("give seeds at the top of the file, as in seeds = [1, 2, 3]")
        if varied := [name for name in _OF_THE_DATA if any(name in grid for grid in self.grid)]:
            raise ValueError(f"{varied[0]} belongs under [settings]: a sweep compares runs on the same data")
        if empty := [name for grid in self.grid for name, values in grid.items() if values == []]:
            raise ValueError(f"the list of {empty[0]} is empty")
        runs = self.runs_each * sum(math.prod(len(_listed(v)) for v in grid.values()) for grid in self.grid)
        if runs > MAX_RUNS:
            raise ValueError(f"this sweep has {runs:,} runs, and the limit is {MAX_RUNS:,}")
        return self

    @property
    def runs_each(self) -> int:
        return len(self.seeds) + (self.tuning.tries if self.tuning else 0)

    @property
    def first_config(self) -> RunConfig:
        """Checks all the settings before any data is read. Every network suits the images assumed here."""
        return self.configs(DATASETS["digits"].shape)[0]

    def configs(self, shape: tuple[int, ...]) -> list[RunConfig]:
        """One for each combination. A model that has no use for a setting is not repeated over its values."""
        configs: dict[RunConfig, None] = {}
        given, used = set[str](), set[str]()
        for grid in self.grid:
            for values in product(*map(_listed, grid.values())):
                settings = self.settings | dict(zip(grid, values, strict=True))
                draft = RunConfig.for_shape(shape, **settings)
                settings_used = {name: value for name, value in settings.items() if draft.uses(name)}
                given, used = given | settings.keys(), used | settings_used.keys()
                configs[RunConfig.for_shape(shape, **_UNLESS_GIVEN | settings_used)] = None
        if unused := sorted(given - used):
            raise ValueError(f"no run of this sweep has a use for {', '.join(unused)}")
        if self.tuning and any(config.reg_weight == 0 for config in configs):
            raise ValueError("tuning multiplies reg_weight, so it cannot start from 0")
        return list(configs)


def read_plan(path: Path) -> Plan:
    """The name defaults to the file's, and a path to data is taken from where the file is."""
    try:
        fields = {"name": path.stem} | tomllib.loads(path.read_text("utf-8"))
        if isinstance(fields.get("grid"), dict):
            fields["grid"] = [fields["grid"]]
        plan = Plan.model_validate(fields)
        data = plan.first_config.data
    except ValueError as error:
        raise ValueError(f"{path}: {explain(error)}") from error
    if data in DATASETS:
        return plan
    return plan.model_copy(update={"settings": plan.settings | {"data": str((path.parent / data).resolve())}})


def _listed(values: Any) -> list[Any]:
    return values if isinstance(values, list) else [values]

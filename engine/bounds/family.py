"""A small family of runs that differ in one setting, to show what tightening a bound costs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from engine.bounds.report import Report, Settings
from engine.bounds.stored import read_records
from engine.config import RunConfig
from engine.runs.control import read_changes
from engine.runs.folders import Listed

Knob = Literal["reg_weight", "lipschitz"]

_WEIGHT_FACTORS = (0.1, 0.3, 1, 3, 10)
_CONSTANTS = (0.5, 1.0, 2.0, 4.0, 8.0)


@dataclass(frozen=True)
class Member:
    """One value of the knob. It has a `run` once that was made, and a `report` once the run has begun to train."""

    value: float
    config: RunConfig
    run: Listed | None
    report: Report | None

    @property
    def is_finished(self) -> bool:
        return self.report is not None and self.report.standing == "guarantee"


def family_configs(config: RunConfig, knob: Knob) -> dict[float, RunConfig]:
    """The configs by the knob's value. They follow from `config` alone, and not from any bound that was seen."""
    config = config.replace(guarantee=True)
    if knob == "lipschitz":
        base = config.replace(network="lipschitz", width=config.width + config.width % 2)
        return {value: base.replace(lipschitz_encoder=value, lipschitz_decoder=value) for value in _CONSTANTS}
    centre = config.reg_weight or 1.0
    weights = (centre if factor == 1 else float(f"{centre * factor:.3g}") for factor in _WEIGHT_FACTORS)
    return {weight: config.replace(reg_weight=weight) for weight in weights if weight <= 1e6}


def find_family(origin: Listed, knob: Knob, runs: Iterable[Listed], delta: float = 0.05) -> list[Member]:
    """The family of the run `origin`, found among `runs` by their configs.

    A family invites a pick, and its knob is chosen with the bounds of `origin` in sight. So δ is shared by `origin`
    and by the members of both families, trained or not.
    """
    assert origin.record is not None
    config, runs = origin.record.config, list(runs)
    possible = {config, *(member for each in get_args(Knob) for member in family_configs(config, each).values())}
    settings = Settings(delta=delta, best_of=len(possible) + bool(read_changes(origin.folder)))
    members = []
    for value, wanted in family_configs(config, knob).items():
        run = _furthest(wanted, runs)
        records = read_records(run.folder) if run else []
        members.append(Member(value, wanted, run, Report(records[-1], settings) if records else None))
    return members


def _furthest(config: RunConfig, runs: list[Listed]) -> Listed | None:
    """A run that was changed on its way is not a run of the config that it began with."""
    matches = [run for run in runs if run.record and run.record.config == config and not read_changes(run.folder)]
    return max(matches, key=lambda run: run.status.step if run.status else 0, default=None)

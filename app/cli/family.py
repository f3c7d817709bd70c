"""`slicescope bounds --family`: training a run's family, and printing what a tighter bound costs."""

import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from app.cli.tables import print_table
from app.cli.training import train_in_view
from engine.bounds import Report, wording
from engine.bounds.family import Knob, Member, find_family
from engine.bounds.report import QUANTITIES
from engine.runs import create_run, load_run
from engine.runs.folders import describe, fresh_folder, list_runs, own_runs
from engine.runs.status import read_status
from engine.training.device import warm_up


def show_family(run: Path, report: Report, knob: Knob, as_json: bool) -> None:
    if not report.assumptions:
        raise ValueError("this data is unbounded, so its family has no bounds to compare")
    members = _trained(run, knob, report.settings.delta)
    if as_json:
        print(json.dumps({"knob": knob, "family": [_as_json(member) for member in members]}))
    else:
        _print(members, knob)


def _trained(run: Path, knob: Knob, delta: float) -> list[Member]:
    """Its runs are kept among one's own, where the Bounds page finds them too. One that diverges is a result."""
    origin, loaded = describe(run), load_run(run)

    def members() -> list[Member]:
        return find_family(origin, knob, [*list_runs(own_runs()), origin], delta)

    warm_up()
    for member in members():
        if member.is_finished or (member.run and member.run.status and member.run.status.has_diverged):
            continue
        folder = member.run.folder if member.run else fresh_folder(own_runs())
        if not member.run:
            create_run(folder, member.config, f"{origin.name[:80]}, {knob} {member.value:g}", loaded.dataset)
        with redirect_stdout(sys.stderr):  # standard output is for the result, which may be JSON
            print(f"Training {knob} {member.value:g} in {folder}")
            try:
                train_in_view(folder, dataset=loaded.dataset)
            except ValueError:
                if not read_status(folder).has_diverged:
                    raise
    return members()


def _as_json(member: Member) -> dict[str, Any]:
    found = wording.as_json(member.report) if member.report and member.is_finished else {"bounds": []}
    return {"value": member.value, "run": member.run and str(member.run.folder), **found}


def _print(members: list[Member], knob: Knob) -> None:
    reports = {member.value: member.report for member in members if member.report and member.is_finished}
    if not reports:
        raise ValueError("every run of this family diverged")
    first = next(iter(reports.values()))
    methods = [wording.METHODS[method] for method in first.assumptions]
    print_table(["Quantity", knob, "Measured", *methods], *_lines(reports))
    count = first.settings.best_of
    print(f"You may pick the best of these runs: each bound uses δ/{count}, for both families' {count} runs.")
    if diverged := [f"{member.value:g}" for member in members if member.value not in reports]:
        print(f"Training diverged at {knob} {', '.join(diverged)}.")


def _lines(reports: dict[float, Report]) -> Iterator[list[str]]:
    for quantity in QUANTITIES:
        for value, report in reports.items():
            claims = [report.claim(quantity, method) for method in report.assumptions]
            bounds = (wording.upper(claim.bound.value) + " (vacuous)" * bool(claim.bound.vacuous) for claim in claims)
            yield [quantity, f"{value:g}", wording.number(claims[0].measured), *bounds]

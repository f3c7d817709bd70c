"""A report again and again, as λ, n or the training time varies."""

from collections.abc import Sequence
from dataclasses import replace

from engine.bounds.bound import Method
from engine.bounds.published import lambda_grid
from engine.bounds.report import Report
from engine.bounds.statistics import Record

SAMPLE_SIZES = tuple(digits * 10**power for power in range(2, 9) for digits in (1, 2, 3, 5, 7))[:-4]


def over_lambda(report: Report, method: Method) -> list[Report]:
    """One report for each λ of the grid."""
    return [report.changed(lam=lam) for lam in lambda_grid(report.n, report.assumptions[method])]


def over_n(report: Report) -> list[Report]:
    """Projections from a hundred points to a hundred million, and among them the sample's own size."""
    sizes = sorted({*SAMPLE_SIZES, report.n, report.record.statistics.summary.n})
    return [_with_scaled_lambda(report.changed(n=n), report) for n in sizes]


def over_time(report: Report, records: Sequence[Record]) -> list[Report]:
    """The settings of `report` at each record of its run. Each keeps its own n, unless `report` is a projection."""
    n = report.n if report.standing == "projection" else None
    return [_with_scaled_lambda(replace(report, record=record).changed(n=n), report) for record in records]


def report_at(records: Sequence[Record], step: int) -> Report:
    """Of the last record up to `step`, or else the first."""
    return Report(next((record for record in reversed(records) if record.step <= step), records[0]))


def _with_scaled_lambda(report: Report, original: Report) -> Report:
    """A λ that suits one n suits another only in proportion."""
    lam = original.settings.lam
    return report if lam is None else report.changed(lam=lam * report.n / original.n)

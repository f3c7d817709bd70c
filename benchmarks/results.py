"""The tables of docs/results.md, from the sweeps that ship. Trains nothing."""

from collections.abc import Iterator

from benchmarks.timing import print_table
from engine.sweeps.intervals import paired_interval
from engine.sweeps.listing import shipped_sweeps
from engine.sweeps.table import Table

QUESTIONS = (
    ("s-DRAE", "DRAE"),
    ("s-DRAE", "m-DRAE"),
    ("ms-DRAE", "s-DRAE"),
    ("mps-DRAE", "ps-DRAE"),
    ("ps-DRAE", "s-DRAE"),
    ("DRAE", "SWAE"),
)
_MEASURES = ("frechet", "reconstruction")


def difference(table: Table, measure: str, label: str, baseline: str) -> str:
    """In bold where the interval leaves out zero."""
    found = table.differences(measure, baseline).get(label)
    return "" if found is None else f"**{found}**" if found.excludes_zero else str(found)


def tables() -> Iterator[list[list[str]]]:
    """Each with its header first."""
    mnist, digits, knobs = map(Table.read, shipped_sweeps().values())
    header = ["Difference", "MNIST: Fréchet", "MNIST: reconstruction", "Digits: Fréchet", "Digits: reconstruction"]
    yield [header] + [
        [" − ".join(pair), *(difference(table, measure, *pair) for table in (mnist, digits) for measure in _MEASURES)]
        for pair in QUESTIONS
    ]
    yield mnist.cells()
    yield [line[:-1] for line in digits.cells()]
    yield [["Model", "Weight", "Fréchet", "Reconstruction", "Fréchet, less the first row's"], *knob_rows(knobs)]
    drae = digits.rows["DRAE"].by_seed("frechet")
    yield [["The best of those", "Fréchet, less DRAE's"]] + [
        [label, str(paired_interval(knobs.rows[label].by_seed("frechet"), drae))]
        for label in ("s-DRAE, β = 0.1, κ = 1", "ms-DRAE, k = 25")
    ]


def knob_rows(table: Table) -> Iterator[list[str]]:
    """The usual s-DRAE first."""
    usual, means = "s-DRAE, β = 0.1, κ = 10", [table.means(measure) for measure in _MEASURES]
    for label in sorted(table.rows, key=lambda label: label != usual):
        weight, gap = f"{table.rows[label].chosen.reg_weight:g}", difference(table, "frechet", label, usual)
        yield [label, weight, *(str(column[label]) for column in means), gap]


if __name__ == "__main__":
    for header, *rows in tables():
        print_table(header, rows)

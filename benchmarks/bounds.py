"""The bounds of trained VAEs: `python -m benchmarks.bounds [toys] [manifold] [mnist[=FOLDER]]`. By default the toys.

The toys are the set-up of Mbacke, Clerc and Germain. Each cell is the mean over the seeds, with the range.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.timing import print_table
from engine.bounds import Report, wording
from engine.bounds.report import QUANTITIES
from engine.bounds.stored import latest_record
from engine.config import RunConfig
from engine.data.loading import load_dataset
from engine.runs import create_run
from engine.training.trainer import train

SEEDS = (0, 1, 2)


def trained(data: str, seed: int) -> Report:
    """The guarantee of a VAE with the default settings. The seed draws the data and its split too."""
    dataset = load_dataset(data, seed=seed)
    config = RunConfig.for_shape(dataset.spec.shape, model="vae", data=data, seed=seed, data_seed=seed, snapshots=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        create_run(folder, config, dataset=dataset)
        if (status := train(folder, dataset=dataset)).state != "finished":
            sys.exit(status.reason)
        return Report(latest_record(folder))


def spread(values: Iterable[float]) -> str:
    low, *_, high = sorted(2 * (values := list(values)))
    mean = wording.number(statistics.mean(values))
    return mean if len(values) == 1 else f"{mean} ({wording.number(low)}–{wording.number(high)})"


def bounded_rows(data: str, seeds: Iterable[int]) -> Iterator[list[str]]:
    reports = [trained(data, seed) for seed in seeds]
    diameter = reports[0].record.statistics.diameter
    for quantity in QUANTITIES:
        certificates = [report.claim(quantity, "held-out") for report in reports]
        published = [report.claim(quantity, "pac-bayes-bounded").bound.value for report in reports]
        yield [
            f"{Path(data).name}, Δ = {diameter:.3g}",
            quantity,
            spread(claim.measured for claim in certificates),
            spread(claim.bound.value for claim in certificates),
            f"{max(claim.bound.value for claim in certificates) / diameter:.3f}",
            spread(published),
            wording.number(
                min(loose / claim.bound.value for loose, claim in zip(published, certificates, strict=True))
            ),
            ", ".join(f"{name} {wording.number(value)}" for name, value in reports[0].baselines(quantity).items()),
        ]


def manifold_rows() -> Iterator[list[str]]:
    reports = [trained("manifold", seed) for seed in SEEDS]
    for quantity in QUANTITIES:
        claims = [report.claim(quantity, "pac-bayes-manifold") for report in reports]
        yield [quantity, spread(claim.measured for claim in claims), spread(claim.bound.value for claim in claims)]


if __name__ == "__main__":
    header = [
        "data",
        "quantity",
        "measured",
        "certificate",
        "÷ Δ, worst",
        "published",
        "÷ certificate, least",
        "baselines",
    ]
    for name, _, folder in (argument.partition("=") for argument in sys.argv[1:] or ["toys"]):
        if name == "toys":
            print_table(header, (row for data in ("circle", "two-gaussians") for row in bounded_rows(data, SEEDS)))
        elif name == "manifold":
            print_table(["quantity", "measured", "published"], manifold_rows())
        elif name == "mnist":
            print_table(header, bounded_rows(folder or name, SEEDS[:1]))
        else:
            sys.exit(__doc__)

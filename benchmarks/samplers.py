"""Is power spherical faster than vMF? With the classical samplers, with ours, and over a whole training step."""

from collections.abc import Callable

import power_spherical
import torch

from benchmarks.timing import duration, print_table, race, ratio
from benchmarks.training import learner_for
from engine.data.loading import load_dataset
from engine.directions.timing import samplers
from engine.sweeps.listing import shipped_sweeps
from engine.sweeps.table import Table

KAPPA = 10.0
PAIRS = {"vmf_scipy": ("ps_package", "ps_beta"), "vmf_table": ("ps_table",)}


def sampler_row(count: int, d: int) -> list[str]:
    """Each sampler is set up anew for a draw, as a training step must, whose location has moved."""
    loc, kappa = torch.full((d,), d**-0.5), torch.tensor(KAPPA)
    calls: dict[str, Callable[[], object]] = dict(samplers(d, KAPPA, count))
    calls["ps_package"] = lambda: power_spherical.PowerSpherical(loc, kappa).rsample((count,))
    times = race(calls, seconds=0.05)
    row = [f"{count:,} / {d}"]
    for vmf, others in PAIRS.items():
        row += [duration(times[vmf]), *(f"{duration(times[ps])}: {ratio(times[vmf], times[ps])}" for ps in others)]
    return row


def step_rows() -> list[list[str]]:
    """The table's own runs on digits, where the regulariser is the largest share of a step."""
    table, digits = Table.read(shipped_sweeps()["digits"]), load_dataset("digits")
    configs = {
        label: table.rows[label].chosen for label in ("DRAE", "m-DRAE", "s-DRAE", "ps-DRAE", "ms-DRAE", "mps-DRAE")
    }
    times = race({label: learner_for(config, digits).step for label, config in configs.items()}, rounds=9, seconds=0.1)
    return [[label, duration(found), ratio(found, times["s-DRAE"])] for label, found in times.items()]


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    header = ["directions / d", "vMF: SciPy", "PS: power-spherical", "PS: NumPy's Beta", "vMF: ours", "PS: ours"]
    print_table(header, (sampler_row(*size) for size in ((50, 8), (50, 64), (10_000, 8), (10_000, 64))))
    print_table(["model", "one step", "as a multiple of s-DRAE's"], step_rows())


if __name__ == "__main__":
    main()

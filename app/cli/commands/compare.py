"""slicescope compare"""

import json
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.reading import takes_selection
from engine.comparison.settings import TITLES, Settings, Statistic
from engine.readers.selection import Selection

if TYPE_CHECKING:
    from engine.comparison.compare import Comparison

DEFAULT = Settings()
LOADINGS_SHOWN = 10


@takes_selection
def compare(
    a: Annotated[Path, typer.Argument(help="A table, an array, or a folder or zip of images.")],
    b: Annotated[Path, typer.Argument(help="Another, with the same columns.")],
    beta: Annotated[float, typer.Option(help="The weight of GW against W, from 0 to 1.")] = DEFAULT.beta,
    kappa: Annotated[float, typer.Option(help="The concentration of the slicing directions.")] = DEFAULT.kappa,
    components: Annotated[int, typer.Option(help="The size of the mixtures.")] = DEFAULT.components,
    seed: Annotated[int, typer.Option(help="One seed gives one result.")] = DEFAULT.seed,
    rescale: Annotated[bool, typer.Option("--rescale", help="Divide each column by its spread.")] = False,
    statistic: Annotated[Statistic, typer.Option(help="What the permutation test measures.")] = DEFAULT.statistic,
    permutations: Annotated[int, typer.Option(help="Shuffles of the test; 0 skips it.")] = DEFAULT.permutations,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    *,
    selection: Selection,
) -> None:
    """Compare two clouds: the six discrepancies, the direction that tells them apart, and a p-value."""
    settings = Settings(
        beta=beta,
        kappa=kappa,
        components=components,
        seed=seed,
        rescale=rescale,
        statistic=statistic,
        permutations=permutations,
    )
    from engine.readers.pairs import read_pair

    pair = read_pair(a, b, selection)  # before torch is loaded, so that a refusal comes at once

    from engine.comparison.compare import compare_clouds

    comparison = compare_clouds(pair, settings)
    if as_json:
        print(json.dumps({**comparison.as_json(), "notes": pair.notes}))
    else:
        print(*pair.notes, "", _report(comparison), sep="\n")


def _report(comparison: "Comparison") -> str:
    settings = comparison.settings
    lines = [
        f"β = {settings.beta:g}, κ = {settings.kappa:g}, {settings.components} components; ± is the Monte Carlo error"
    ]
    lines += [f"  {TITLES[name]:8} {value:>12.5g} ± {error:.2g}" for name, (value, error) in comparison.values.items()]
    lines += ["", "The direction that tells them apart best (+ is towards the second cloud):"]
    lines += [f"  {loading:+.3f}  {name}" for name, loading in islice(comparison.loadings.items(), LOADINGS_SHOWN)]
    if (more := len(comparison.columns) - LOADINGS_SHOWN) > 0:
        lines.append(f"  and {more:,} smaller loadings, which --json gives")
    offer = "" if settings.rescale else " To rescale, add --rescale."
    return "\n".join([*lines, "", comparison.verdict, "", comparison.on_scaling + offer])

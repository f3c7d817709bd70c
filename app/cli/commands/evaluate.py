"""slicescope evaluate"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    run: Annotated[Path, typer.Argument(help="The run's folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")] = False,
) -> None:
    """Measure a run: on its held-out data once it has finished, and on its validation data until then."""
    from engine.evaluation.summary import evaluate_run
    from engine.runs import load_run

    found = evaluate_run(load_run(run))
    if as_json:
        print(json.dumps(asdict(found)))
        return
    why = "" if found.part == "held-out" else " (the held-out ones wait until the run has finished)"
    print(f"Step {found.step:,}, on {found.examples:,} {found.part} examples{why}")
    print(f"reconstruction  {found.reconstruction:.4g} ± {found.reconstruction_stderr:.2g}", end="  ")
    print(f"summed squared error for each example, in {found.units} units")
    print(f"prior mismatch  {found.prior_mismatch:.3g}  sliced W2² from the codes to the prior, over their variance")

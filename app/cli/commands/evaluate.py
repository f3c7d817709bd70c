"""slicescope evaluate"""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    run: Annotated[Path, typer.Argument(help="The run's folder.")],
    fid: Annotated[bool, typer.Option("--fid", help="Add Inception FID. Slow on a CPU; needs the fid extra.")] = False,
    bfloat16: Annotated[bool, typer.Option("--bfloat16", help="Run Inception in bfloat16, for speed.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")] = False,
) -> None:
    """Measure a run: on its held-out data once it has finished, and on its validation data until then."""
    if bfloat16 and not fid:
        raise ValueError("--bfloat16 has no effect without --fid")
    from rich.console import Console
    from rich.progress import track

    from engine.evaluation.inception import run_fid
    from engine.evaluation.summary import evaluate_run
    from engine.runs import load_run

    loaded = load_run(run)
    inception = run_fid(loaded, bfloat16, partial(track, console=Console(stderr=True))) if fid else None
    found = evaluate_run(loaded)
    if as_json:
        print(json.dumps(asdict(found) | ({"fid": asdict(inception)} if inception else {})))
        return
    why = "" if found.part == "held-out" else " (the held-out ones wait until the run has finished)"
    print(f"Step {found.step:,}, on {found.examples:,} {found.part} examples{why}")
    print(f"reconstruction  {found.reconstruction:.4g} ± {found.reconstruction_stderr:.2g}", end="  ")
    print(f"summed squared error for each example, in {found.units} units")
    print(f"prior mismatch  {found.prior_mismatch:.3g}  sliced W2² from the codes to the prior, over their variance")
    sizes = f"{found.generated_samples:,} samples against {found.real_samples:,} examples"
    floor = f"training examples score {found.floor:.3g}"
    if found.frechet is None:
        print(f"Wasserstein     {found.wasserstein:.3g}  exact W1, {sizes}; {floor}")
    else:
        print(f"Fréchet         {found.frechet:.3g}  in a small classifier's features, {sizes}; {floor}")
        print(f"precision       {found.precision:.3f}  the share of samples that lie near real examples")
        print(f"recall          {found.recall:.3f}  the share of real examples that lie near samples")
    if inception:
        sizes = f"{inception.generated:,} samples against {inception.real:,} examples"
        print(f"FID             {inception.value:.2f}  by {inception.weights} in {inception.precision}, {sizes}")
        print("These are not the original FID's weights, so the figure is near the papers' but not the same.")

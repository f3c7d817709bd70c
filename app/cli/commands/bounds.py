"""slicescope bounds"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from engine.bounds import Report


def bounds(
    run: Annotated[Path, typer.Argument(help="The run's folder.")],
    delta: Annotated[float, typer.Option(help="The probability with which each bound may fail.")] = 0.05,
    lam: Annotated[
        float | None, typer.Option("--lambda", help="λ, moved to the nearest of a fixed grid. By default the best.")
    ] = None,
    n: Annotated[int | None, typer.Option("-n", help="Project the bounds to a sample of this size.")] = None,
    a: Annotated[float | None, typer.Option("-a", help="The manifold's a. By default it keeps 1 − δ.")] = None,
    best_of: Annotated[int, typer.Option(help="How many runs this one was picked from by its bound.")] = 1,
    k_star: Annotated[float | None, typer.Option(help="Assume a manifold with this Lipschitz constant K*.")] = None,
    d_star: Annotated[int | None, typer.Option(help="The dimension d* of that manifold.")] = None,
    family: Annotated[
        Literal["reg_weight", "lipschitz"] | None,
        typer.Option(help="Train five runs that differ from this one in that setting, and print their trade-off."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")] = False,
) -> None:
    """Print a run's bounds: its guarantee once it has finished, and a preview until then."""
    from engine.bounds import Manifold, Report, Settings, wording
    from engine.bounds.stored import latest_record
    from engine.runs.record import read_record

    known = read_record(run).data.manifold
    if family and (best_of != 1 or any(option is not None for option in (lam, n, a, k_star, d_star))):
        raise ValueError("--family takes only --delta and --json")
    if (k_star is None) != (d_star is None):
        raise ValueError("a manifold needs both --k-star and --d-star")
    assumed = None if k_star is None or d_star is None else Manifold(lipschitz=k_star, dimension=d_star)
    if assumed and known:
        raise ValueError("this data's K* and d* are known: leave out --k-star and --d-star")
    if a is not None and not (assumed or known):
        raise ValueError("-a belongs to the manifold bounds: give --k-star and --d-star too")
    report = Report(latest_record(run), Settings(delta=delta, lam=lam, n=n, a=a, best_of=best_of, manifold=assumed))
    if family:
        from app.cli.family import show_family

        show_family(run, report, family, as_json)
    else:
        print(json.dumps(wording.as_json(report)) if as_json else "\n".join(_lines(report)))


def _lines(report: "Report") -> list[str]:
    from engine.bounds import wording
    from engine.bounds.report import QUANTITIES

    lines = [wording.headline(report), wording.constants(report)]
    for quantity in QUANTITIES:
        lines += ["", quantity.capitalize()]
        for method in report.assumptions:
            claim = report.claim(quantity, method)
            bound = claim.bound
            facts = [f"measured {wording.number(claim.measured)}", *(["vacuous"] if bound.vacuous else [])]
            facts += [f"λ = {wording.number(bound.symbols['lam'])}"] if "lam" in bound.symbols else []
            lines += [
                f"  {wording.METHODS[method]}: {wording.upper(bound.value)} ({', '.join(facts)})",
                f"    {wording.statement(report, claim)}",
                "    = " + " + ".join(f"{wording.number(x)} {wording.TERMS[term]}" for term, x in bound.terms.items()),
            ]
            if method == "held-out" and (baselines := report.baselines(quantity)):
                scores = (f"{wording.BASELINES[name]} {wording.number(x)}" for name, x in baselines.items())
                lines.append(f"    Baselines: {', '.join(scores)}.")
    return [*lines, "", *wording.conditions(report)]

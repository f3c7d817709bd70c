"""The controls of the Bounds page, and the report that they ask for. Their defaults depend on the run."""

from dataclasses import dataclass
from typing import Any, cast

from app.ui import Choice, Field, Slider, panel
from app.ui.controls import Control
from app.ui.runs import run_recipe
from engine.bounds import Claim, Manifold, Report, Settings, lambda_grid
from engine.bounds.bound import Method, Quantity
from engine.bounds.curves import SAMPLE_SIZES
from engine.bounds.statistics import Record
from engine.runs.folders import Listed

KEYS_OF_A_RUN = ("method", "lam", "n", "a", "manifold")


def _read_manifold(text: str) -> Manifold | None:
    if not text.strip():
        return None
    try:
        lipschitz, dimension = text.replace(",", " ").split()
        return Settings(manifold=Manifold(lipschitz=float(lipschitz), dimension=int(dimension))).manifold
    except ValueError:
        raise ValueError("it must be K* and a whole d*, each above 0 and up to a million, such as 2.5, 3") from None


QUANTITY = Choice(
    "quantity",
    "How well does the model",
    {"reconstruction": "reconstruct", "regeneration": "regenerate", "generation": "generate"},
    "generation",
    help="Reconstruct: each new point. Regenerate: the distribution, from encoded data. Generate: it, from the prior.",
)
DELTA = Slider("delta", "Chance of being wrong δ", 1e-6, 0.5, 0.05, log=True)
BEST_OF = Slider(
    "best_of", "Picked as the best of", 1, 1000, 1, log=True, help="To pick one of m runs by its bound costs δ/m."
)
MANIFOLD = Field(
    "manifold",
    "Assume a manifold: K*, d*",
    None,
    _read_manifold,
    lambda manifold: f"{manifold.lipschitz:g},{manifold.dimension}" if manifold else "",
    placeholder="such as 2.5, 3; adds the slider a",
    help="If the data is a K*-Lipschitz image of a Gaussian in d* dimensions, three more bounds hold.",
)


@dataclass(frozen=True)
class Chosen:
    """A run, and all that the controls say of it."""

    run: Listed
    records: list[Record]
    report: Report
    quantity: Quantity
    method: Method
    published: Method
    """The chosen method if it is a PAC-Bayes one, and else the first of those."""
    controls: dict[str, Control[Any]]

    def claim(self, method: Method | None = None) -> Claim:
        return self.report.claim(self.quantity, method or self.method)

    def panel(self, *keys: str) -> None:
        """Draws those of the controls that this run has."""
        panel(*(self.controls[key] for key in keys if key in self.controls), more=[BEST_OF], key="bounds")

    def recipe(self, numbers: str, imports: str = "") -> str:
        """Python that makes this page's `report`, and takes the expression `numbers` from it."""
        settings = ", ".join(f"{name}={value!r}" for name, value in self.report.settings if value is not None)
        names = "Manifold, Report, Settings" if self.report.settings.manifold else "Report, Settings"
        return run_recipe(
            self.run.folder,
            f"from engine.bounds import {names}\nfrom engine.bounds.stored import read_records\n{imports}",
            f"records = read_records(folder)\nreport = Report(records[-1], Settings({settings}))\nnumbers = {numbers}",
        )


def read_controls(run: Listed, records: list[Record]) -> Chosen:
    statistics = records[-1].statistics
    size = _size_slider(statistics.summary.n)
    report = Report(records[-1], Settings(delta=DELTA.value, n=_moved(size), best_of=BEST_OF.value))
    controls: list[Control[Any]] = [QUANTITY, DELTA, size]
    if statistics.manifold is None:
        report = report.changed(manifold=MANIFOLD.value)
        controls.append(MANIFOLD)

    quantity = cast(Quantity, QUANTITY.value)
    choice = _method_choice(report)
    pac_bayes = [method for method in report.assumptions if method != "held-out"]
    published = next((method for method in pac_bayes if method == choice.value), pac_bayes[0])
    lam = _lambda_slider(report, quantity, published)
    controls += [lam, choice] if len(choice.options) > 1 else [lam]
    # A certificate has no λ and no a, so whoever moves one of them wants to see the bound that has.
    if lam.changed:
        choice.set(published)
    if "pac-bayes-manifold" in report.assumptions:
        controls.append(a := _a_slider(report))
        report = report.changed(a=_moved(a))
        if a.changed:
            choice.set(published := "pac-bayes-manifold")
    report = report.changed(lam=_moved(lam) and lam.value * report.n)
    by_key = {control.key: control for control in controls}
    return Chosen(run, records, report, quantity, cast(Method, choice.value), published, by_key)


def _moved(slider: Slider[Any]) -> Any:
    """None while the slider rests at its default, which the engine knows more exactly."""
    return None if slider.value == slider.default else slider.value


def _method_choice(report: Report) -> Choice:
    both = len(report.assumptions) == 3
    labels = {
        "held-out": "certificate",
        "pac-bayes-bounded": "PAC-Bayes",
        "pac-bayes-manifold": "manifold" if both else "PAC-Bayes",
    }
    return Choice("method", "According to", {method: labels[method] for method in report.assumptions})


def _size_slider(measured: int) -> Slider[int]:
    return Slider(
        "n",
        "Sample size n",
        min(measured, SAMPLE_SIZES[0]),
        SAMPLE_SIZES[-1],
        measured,
        stops=(*SAMPLE_SIZES, measured),
        mark="measured",
        help="Any n but the one measured gives a projection, not a guarantee.",
    )


def _lambda_slider(report: Report, quantity: Quantity, method: Method) -> Slider[float]:
    """In units of n, so that the handle keeps its meaning while n moves."""

    def per_point(lam: float) -> float:
        return float(f"{lam / report.n:.3g}")

    stops = [per_point(lam) for lam in lambda_grid(report.n, report.assumptions[method])]
    best = per_point(report.claim(quantity, method).bound.symbols["lam"])
    hint = "λ trades the KL term against the spread of the data. Its values are fixed in advance, and δ pays for all."
    return Slider("lam", "Trade-off λ, as λ / n", stops[0], stops[-1], best, stops=stops, mark="best", help=hint)


def _a_slider(report: Report) -> Slider[float]:
    enough = round(report.claim("reconstruction", "pac-bayes-manifold").bound.symbols["a"], 2)
    hint = "The reconstruction bound takes every latent coordinate of the sample to lie within ±a."
    stops = [enough, *(tenths / 10 for tenths in range(10, 120))]
    return Slider("a", "Latent reach a", 1.0, 12.0, enough, stops=stops, mark="keeps 1 − δ", help=hint)

"""The views of one run's bounds. Each draws its controls, one sentence and one figure."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.figures.bounds.bars import method_of, terms_figure
from app.figures.bounds.curves import lambda_figure, sample_size_figure, time_figure
from app.figures.bounds.formula import formula
from app.figures.bounds.geometry import assumption_figure, triangle_figure
from app.panels.bounds.controls import QUANTITY, Chosen
from app.ui import Click, chart, gesture, plain, presenting
from engine.bounds import Claim, Report, curves, wording
from engine.bounds.report import QUANTITIES
from engine.runs import history
from engine.runs.folders import Listed

_BADGES = {
    "guarantee": ("green", "verified_user"),
    "preview": ("orange", "visibility"),
    "projection": ("violet", "query_stats"),
}
# Pixels of the window that the sentence and the formula take from a chart.
SENTENCE = 50
_FORMULA = 140


def terms(chosen: Chosen, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    report, claim = chosen.report, chosen.claim()
    figure = terms_figure(report, claim)
    if isinstance(click := gesture("terms"), Click) and click.trace < len(figure["data"]):
        QUANTITY.set(QUANTITIES[round(click.point[1])])
        if "method" in chosen.controls:
            chosen.controls["method"].set(method_of(figure["data"][click.trace], report))
        st.rerun()
    _frame(chosen, claim, picture, side, "quantity", "method", "lam", "delta", "n", "a", "manifold")
    with picture:
        chart(
            "terms",
            figure,
            caption="A bar is a bound on ◆, cut into its terms; ▲ marks a baseline. Click a bar to see its formula.",
            code=chosen.recipe("[term for claim in report.claims for term in claim.bound.terms.values()]"),
            height=-SENTENCE - _FORMULA,
            gestures=["click"],
        )
        st.container(key="formula-bound").latex(formula(claim))


def over_lambda(chosen: Chosen, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    claim = chosen.claim(chosen.published)
    _frame(chosen, claim, picture, side, "quantity", "lam", "delta", "n", "a")
    figure = lambda_figure(chosen.report, claim.quantity, claim.method)
    caption = "A larger λ shrinks the KL term and swells the spread of the data. The best λ makes them equal."
    code = _curve_recipe(chosen, claim, "terms['kl']", "over_lambda", f"report, {claim.method!r}")
    with picture:
        chart("lambda", figure, caption=caption, code=code, height=-SENTENCE)


def over_n(chosen: Chosen, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    _frame(chosen, chosen.claim(), picture, side, "quantity", "method", "n", "lam", "delta", "a")
    caption = "More data melts the sampling error away, but not the KL term: KL is a sum, and grows with n."
    code = _curve_recipe(chosen, chosen.claim(), "terms['sampling']", "over_n", "report")
    with picture:
        chart("n", sample_size_figure(chosen.report, chosen.quantity), caption=caption, code=code, height=-SENTENCE)


def over_time(chosen: Chosen, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    _frame(chosen, chosen.claim(), picture, side, "quantity", "method", "lam", "delta", "n", "a")
    figure = time_figure(curves.over_time(chosen.report, chosen.records), chosen.quantity)
    caption = "Previews use a few validation points. The guarantee ★ comes once, at the end, from held-out data."
    code = _curve_recipe(chosen, chosen.claim(), "value", "over_time", "report, records")
    with picture:
        chart("time", figure, caption=caption, code=code, height=-SENTENCE)


def triangle(chosen: Chosen, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    _frame(chosen, chosen.report.claim("generation", chosen.method), picture, side, "method", "lam", "delta", "n")
    figure = triangle_figure(chosen.report, chosen.published, _images(chosen.run))
    caption = "Each side is a Wasserstein distance. PAC-Bayes takes the detour, and adds up its two sides."
    if chosen.run.record and not chosen.run.record.data.is_images and chosen.run.record.data.features > 2:
        caption += " The clouds show the first two columns."
    code = chosen.recipe(f"[report.claim(q, {chosen.published!r}).bound.value for q in {QUANTITIES[1:]}]")
    with picture:
        chart("triangle", figure, caption=caption, code=code, height=-SENTENCE)


def assumption(chosen: Chosen, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    report = Report(chosen.records[-1])
    statistics, summary = report.record.statistics, report.record.statistics.summary
    proven = wording.upper(summary.encoder_constant)
    side.markdown(
        "The theorem assumes that **near inputs get near posteriors**:\n\n"
        r"$W_2\big(q(\cdot|x),\,q(\cdot|x')\big) \le K_\phi\,\|x-x'\|$"
    )
    side.container(key="aside-constants").markdown(
        "A bound may use only the **proven** constant, the product of the layers' norms. The steepest slope found "
        "is a lower limit; the gap between the two is what the proof may be wasting."
    )
    side.markdown(
        "| | found | proven |\n|---|--:|--:|\n"
        rf"| encoder, $K_\phi$ | {wording.number(statistics.sampled_encoder_constant)} "
        f"| {proven} |\n"
        rf"| decoder, $K_\theta$ | {wording.number(statistics.sampled_decoder_constant)} "
        f"| {wording.upper(summary.decoder_constant)} |"
    )
    with picture:
        _sentence(report, f"The encoder provably stretches no distance more than {proven} times.")
        chart(
            "assumption",
            assumption_figure(report),
            caption="Each dot is a pair of points. No pair, of this sample or any other, can lie above the solid line.",
            code=chosen.recipe("report.record.statistics.pictures.posterior_distances"),
            height=-SENTENCE,
        )


def _sentence(report: Report, text: str) -> None:
    """Under badges that say what kind of figure this is, and of what model."""
    statistics, (colour, icon) = report.record.statistics, _BADGES[report.standing]
    labels = {
        "noisy encoder": statistics.noise is not None,
        "mixture prior": statistics.prior_components > 1,
        "clipped, standardised data": report.record.clipped,
        f"best of {report.settings.best_of}": report.settings.best_of > 1,
    }
    standing = f":{colour}-badge[:material/{icon}: **{report.standing.capitalize()}**]"
    badges = " ".join(f":gray-badge[{label}]" for label, applies in labels.items() if applies)
    say(f"{standing} :small[:gray[{plain(wording.source(report))}]] {badges}  \n**{plain(text)}**")


def say(markdown: str) -> None:
    st.container(key="statement").markdown(markdown)


def _frame(chosen: Chosen, claim: Claim, picture: DeltaGenerator, side: DeltaGenerator, *keys: str) -> None:
    """What stands around a figure: the sentence about `claim` above it, and beside it the controls with these keys."""
    with picture:
        _sentence(chosen.report, wording.statement(chosen.report, claim))
    with side:
        chosen.panel(*keys)
        if not presenting():
            notes = [wording.shares(claim), *wording.conditions(chosen.report)]
            st.popover("The fine print", icon=":material/gavel:", type="tertiary").markdown(
                "\n".join(f"- {plain(note)}" for note in notes)
            )


def _images(run: Listed) -> list[np.ndarray]:
    """Examples, their reconstructions and samples from the newest snapshot, if the data is images."""
    if not (run.record and run.record.data.is_images and (steps := history.snapshot_steps(run.folder))):
        return []
    snapshot = history.read_snapshot(run.folder, steps[-1])
    return [history.read_examples(run.folder).values, snapshot.reconstructions, snapshot.samples]


def _curve_recipe(chosen: Chosen, claim: Claim, part: str, curve: str, arguments: str) -> str:
    numbers = f"[each.claim({claim.quantity!r}, {claim.method!r}).bound.{part} for each in {curve}({arguments})]"
    return chosen.recipe(numbers, f"from engine.bounds.curves import {curve}")

"""Bounds in plain words and as JSON. Every interface takes its sentences from here, so that none promises more."""

import math
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

from engine.bounds.bound import Bound
from engine.bounds.report import Claim, Report

METHODS = {
    "held-out": "Certificate",
    "pac-bayes-bounded": "PAC-Bayes, bounded",
    "pac-bayes-manifold": "PAC-Bayes, manifold",
}
TERMS = {
    "loss": "measured loss",
    "transport": "measured distance",
    "sampling": "sampling error",
    "kl": "KL term",
    "confidence": "confidence term",
    "moment": "spread of the data",
    "lipschitz": "Lipschitz term",
    "prior": "distance to the prior",
}
BASELINES = {"noise": "noise", "mean": "the mean", "real": "real data"}


def number(value: float) -> str:
    """Three significant digits, without an exponent at everyday sizes."""
    return f"{value:,.0f}" if 999.5 <= value < 1e7 else f"{value:.3g}"


def upper(value: float) -> str:
    """As `number`, but rounded up, so that a printed bound is still a bound."""
    return number(float(Context(prec=3, rounding=ROUND_CEILING).create_decimal(Decimal(repr(value)))))


def percent(confidence: float) -> str:
    """Rounded down, for the same reason."""
    return f"{min(math.floor(confidence * 1e5 + 1e-6), 99_999) / 1e3:g}%"


def source(report: Report) -> str:
    record = report.record
    measured = f"from {record.statistics.summary.n:,} {record.part} points at epoch {number(record.epoch)}"
    return {
        "guarantee": measured,
        "preview": f"{measured}; only held-out data, at the end of a run, gives a guarantee",
        "projection": f"to {report.n:,} points, {measured}",
    }[report.standing]


def headline(report: Report) -> str:
    """What kind of figures these are, and where they come from."""
    return f"{report.standing.capitalize()} {source(report)}."


def constants(report: Report) -> str:
    statistics, summary = report.record.statistics, report.record.statistics.summary
    diameter = "" if statistics.diameter is None else f"Δ = {number(statistics.diameter)}. "
    return (
        f"{diameter}Proven K_φ ≤ {upper(summary.encoder_constant)} and K_θ ≤ {upper(summary.decoder_constant)}; the "
        f"steepest slopes found are {number(statistics.sampled_encoder_constant)} and "
        f"{number(statistics.sampled_decoder_constant)}."
    )


def statement(report: Report, claim: Claim) -> str:
    """One sentence: what is guaranteed and at what confidence, or which term makes the bound vacuous."""
    bound = claim.bound
    opening = "" if report.standing == "guarantee" else f"{report.standing.capitalize()}, not a guarantee: "
    if bound.vacuous:
        sentence = _why_vacuous(bound)
    elif bound.confidence == 0:
        sentence = "this bound says nothing: a is so small that it leaves no confidence"
    else:
        verb = "is" if report.standing == "guarantee" else "would be"
        share = f" ({bound.value / bound.diameter:.0%} of the data's diameter)" if bound.diameter else ""
        sentence = (
            f"{_assumption(report, claim)}with {percent(bound.confidence)} confidence, "
            f"{_subject(report, claim)} {verb} at most {upper(bound.value)}{share}"
        )
    text = f"{opening}{sentence}."
    return text[0].upper() + text[1:]


def shares(claim: Claim) -> str:
    """Where δ went."""
    uses = {
        "theorem": f"the theorem, at all m = {claim.bound.symbols.get('grid_size')} values of λ at once",
        "sampling": "the sampling error",
        "tail": "a point of the sample beyond ±a",
    }
    return (
        "It may fail with probability "
        + " + ".join(f"{x:.3g} ({uses[use]})" for use, x in claim.bound.risks.items())
        + "."
    )


def conditions(report: Report) -> list[str]:
    """What a reader must know about the model and the data to quote these bounds rightly."""
    statistics, settings = report.record.statistics, report.settings
    notes = ["Each bound holds on its own at its confidence. Distances are Euclidean and not squared."]
    if settings.best_of > 1:
        notes.append(f"Each bound uses δ/{settings.best_of}, so it holds for the best of {settings.best_of} runs.")
    elif report.standing == "guarantee":
        notes.append("If you picked this run among m by its held-out figures, ask for the best of m, which costs δ/m.")
    notes.append(
        f"A measured Wasserstein distance is a mean over blocks of {statistics.generation.block_size:,} points or "
        "fewer, and lies above the true one on average."
    )
    if report.standing == "projection":
        notes.append("A projection changes n in the formulas, and holds all the measured averages fixed.")
    if statistics.noise is not None:
        notes.append(
            f"The encoder is deterministic. The PAC-Bayes bounds are about it with added noise of σ = "
            f"{number(statistics.noise)}, chosen on validation data; the certificates are about the model as it is."
        )
    if statistics.prior_components > 1:
        notes.append(
            f"The prior is a mixture of {statistics.prior_components} Gaussians, fixed before the sample was seen: "
            "KL is an upper bound on the KL to it, and G the cost of transporting the posteriors to its components."
        )
    if statistics.baselines is not None:
        notes.append(
            "The baselines are models that give uniform noise, always the mean of the data, or real training points. "
            "Between pixels the distance favours blur, so never rank image models by it."
        )
    if report.record.clipped:
        notes.append(
            "The bounds are for the table's rows, each counted once, in standardised units and clipped to a box that "
            "was fixed on the training part."
        )
    if statistics.diameter is None:
        notes.append("The data is unbounded: it has no diameter, so no certificate, and no bound is called vacuous.")
    if manifold := statistics.manifold or settings.manifold:
        origin = "are known, as the data is made that way" if statistics.manifold else "are your assumption"
        notes.append(f"K* = {number(manifold.lipschitz)} and d* = {manifold.dimension} {origin}.")
    return notes


def as_json(report: Report) -> dict[str, Any]:
    statistics, summary = report.record.statistics, report.record.statistics.summary
    return {
        "standing": report.standing,
        "sample": report.record.part,
        "n": report.n,
        "step": report.record.step,
        "epoch": report.record.epoch,
        "delta": report.settings.delta,
        "best_of": report.settings.best_of,
        "diameter": statistics.diameter,
        "encoder_noise": statistics.noise,
        "prior_components": statistics.prior_components,
        "lipschitz": {
            "encoder": {"proven": summary.encoder_constant, "sampled": statistics.sampled_encoder_constant},
            "decoder": {"proven": summary.decoder_constant, "sampled": statistics.sampled_decoder_constant},
        },
        "bounds": [_claim_json(report, claim) for claim in report.claims],
        "notes": conditions(report),
    }


def _claim_json(report: Report, claim: Claim) -> dict[str, Any]:
    return {
        "quantity": claim.quantity,
        "method": claim.method,
        "value": claim.bound.value,
        "measured": claim.measured,
        "vacuous": claim.bound.vacuous,
        "terms": dict(claim.bound.terms),
        "confidence": claim.bound.confidence,
        "risks": dict(claim.bound.risks),
        "lambda": claim.bound.symbols.get("lam"),
        "a": claim.bound.symbols.get("a"),
        "baselines": report.baselines(claim.quantity) if claim.method == "held-out" else {},
        "statement": statement(report, claim),
    }


def _why_vacuous(bound: Bound) -> str:
    assert bound.diameter is not None
    culprit, size = TERMS[bound.largest_term], bound.terms[bound.largest_term]
    cause = f"the {culprit} alone is" if size >= bound.diameter else f"its largest part, the {culprit}, is"
    return (
        f"the bound of {upper(bound.value)} is vacuous, as no two points lie more than {number(bound.diameter)} "
        f"apart, and {cause} {number(size)}"
    )


def _assumption(report: Report, claim: Claim) -> str:
    assumed = claim.method == "pac-bayes-manifold" and report.record.statistics.manifold is None
    return "if your K* and d* are right, then " if assumed else ""


def _subject(report: Report, claim: Claim) -> str:
    certified = claim.method == "held-out"
    noisy = "" if certified or report.record.statistics.noise is None else " through the noisy encoder"
    if claim.quantity == "reconstruction":
        return f"the average distance from a new point to its reconstruction{noisy}"
    if claim.quantity == "regeneration":
        decoded = "training" if certified else report.record.part
        return f"the Wasserstein distance from the data to the reconstructions of the {decoded} points{noisy}"
    return "the Wasserstein distance from the data to what the model generates"

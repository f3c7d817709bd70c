"""A bound's formula in LaTeX: in symbols, with its numbers put in, and term by term in the colours of the bars."""

import re

from app.figures.bounds.look import TERM_COLOURS
from engine.bounds import Claim, wording

# <name> stands for one of the bound's symbols; ~ is a product's dot, which only numbers need.
_CORE = {
    "loss": "<loss>",
    "kl": r"\dfrac{<kl>}{<lam>}",
    "confidence": r"\dfrac{\ln(<grid_size>/<risk>)}{<lam>}",
    "prior": "<decoder_constant>~<prior_distance>",
}
_FORMS = {
    "pac-bayes-bounded": {
        **_CORE,
        "sampling": r"<diameter>\sqrt{\dfrac{\ln(1/<risk>)}{2~<n>}}",
        "moment": r"\dfrac{<lam>~{<diameter>}^2}{8~<n>}",
        "lipschitz": "<encoder_constant>~<decoder_constant>~<diameter>",
    },
    "pac-bayes-manifold": {
        **_CORE,
        "sampling": r"<decoder_constant>~<max_std>\sqrt{\dfrac{2\ln(1/<risk>)}{<n>}}",
        "moment": r"\dfrac{<lam>~{<lipschitz>}^2}{2~<n>}",
        "lipschitz": r"<encoder_constant>~<decoder_constant>~<lipschitz>\sqrt{(1+{<a>}^2)~<dimension>}",
    },
    "bernstein": {
        "loss": "<mean>",
        "sampling": r"\sqrt{\dfrac{2~<variance>~\ln(2/<risk>)}{<n>}}",
        "confidence": r"\dfrac{7~<diameter>~\ln(2/<risk>)}{3(<n>-1)}",
    },
    "blocks": {"transport": "<mean>", "sampling": r"<diameter>\sqrt{\dfrac{\ln(1/<risk>)}{<n>}}"},
}
_LETTERS = {
    **{"loss": "R", "kl": r"\mathrm{KL}", "lam": r"\lambda", "grid_size": "m", "n": "n", "a": "a", "variance": "V"},
    **{"encoder_constant": r"K_\phi", "decoder_constant": r"K_\theta", "prior_distance": "G"},
    **{"max_std": r"\sigma_{\max}", "diameter": r"\Delta", "lipschitz": "K_*", "dimension": "d_*"},
}
_QUANTITIES = {
    "reconstruction": r"\mathbb{E}\,\|x-g(z)\|",
    "regeneration": r"W_1(\text{data},\text{regen.})",
    "generation": r"W_1(\text{data},\text{gen.})",
}


def formula(claim: Claim) -> str:
    bound = claim.bound
    certificate = "blocks" if "transport" in bound.terms else "bernstein"
    form = _FORMS[certificate if claim.method == "held-out" else claim.method]
    whole_delta = bound.symbols["risk"] == sum(bound.risks.values())
    letters = _LETTERS | {
        "risk": r"\delta" if whole_delta else r"\delta'",
        "mean": r"\overline{W_1}" if certificate == "blocks" else "R",
    }
    numbers = {name: _number(value) for name, value in bound.symbols.items()}
    rows = [
        [_QUANTITIES[claim.quantity], r"\le", _sum([_fill(form[term], letters, r"\,") for term in bound.terms])],
        ["", "=", _sum([_fill(form[term], numbers, r"{\cdot}") for term in bound.terms])],
        [
            rf"\mathbf{{{_typeset(wording.upper(bound.value))}}}",
            r"\approx",
            _sum([_swatch(*t) for t in bound.terms.items()]),
        ],
    ]
    body = r" \\[0.9em] ".join(" & ".join(row) for row in rows)
    size = r"\footnotesize" if len(bound.terms) > 3 else r"\small"
    return rf"{size}\begin{{array}}{{r{'c' * 2 * len(bound.terms)}}} {body} \end{{array}}"


def _sum(terms: list[str]) -> str:
    return " & + & ".join(terms)


def _fill(template: str, symbols: dict[str, str], dot: str) -> str:
    return re.sub(r"<(\w+)>", lambda found: f"{{{symbols[found[1]]}}}", template).replace("~", dot)


def _swatch(term: str, value: float) -> str:
    return rf"{{\color{{{TERM_COLOURS[term]}}}\rule{{0.7em}}{{0.7em}}}}\;{_number(value)}"


def _number(value: float) -> str:
    return _typeset(wording.number(value))


def _typeset(number: str) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", number).replace(",", "{,}")

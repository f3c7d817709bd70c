"""The figures that `slicescope evaluate` gives."""

from dataclasses import dataclass
from typing import Literal

from engine.evaluation.latent import prior_mismatch
from engine.evaluation.reconstruction import squared_errors, weighted_mean
from engine.runs.run import Run
from engine.runs.status import read_status


@dataclass(frozen=True)
class Evaluation:
    reconstruction: float
    reconstruction_stderr: float
    prior_mismatch: float
    part: Literal["held-out", "validation"]
    examples: int
    units: Literal["the data's own", "standardised"]
    step: int


def evaluate_run(run: Run) -> Evaluation:
    """Whoever saw a held-out figure of an unfinished run could steer by it, and that would void its guarantee."""
    finished = run.step == run.record.total_steps and read_status(run.folder).state == "finished"
    part = run.dataset.held_out if finished else run.dataset.validation
    error, stderr = weighted_mean(squared_errors(run.model, part), part.weights)
    return Evaluation(
        reconstruction=error,
        reconstruction_stderr=stderr,
        prior_mismatch=prior_mismatch(run.model, part),
        part="held-out" if finished else "validation",
        examples=len(part),
        units="standardised" if run.data.scaling else "the data's own",
        step=run.step,
    )

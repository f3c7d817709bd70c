"""The figures that `slicescope evaluate` gives."""

from dataclasses import asdict, dataclass
from typing import Literal

from engine.data.dataset import Dataset
from engine.evaluation.latent import prior_mismatch
from engine.evaluation.quality import Quality, sample_quality
from engine.evaluation.reconstruction import squared_errors, weighted_mean
from engine.randomness import stream
from engine.runs.run import Run
from engine.runs.status import read_status


@dataclass(frozen=True, kw_only=True)
class Evaluation(Quality):
    reconstruction: float
    reconstruction_stderr: float
    prior_mismatch: float
    part: Literal["held-out", "validation"]
    examples: int
    units: Literal["the data's own", "standardised"]
    step: int


def is_final(run: Run) -> bool:
    """Whoever saw a held-out figure of an unfinished run could steer by it, and that would void its guarantee."""
    return run.step == run.record.total_steps and read_status(run.folder).state == "finished"


def evaluate_run(run: Run, dataset: Dataset | None = None, for_choosing: bool = False) -> Evaluation:
    """On held-out data once the run has finished; on validation data until then, or `for_choosing` among runs.

    The run's `dataset`, if it is at hand, spares reading it again.
    """
    dataset = dataset or run.dataset
    final = not for_choosing and is_final(run)
    part = dataset.held_out if final else dataset.validation
    error, stderr = weighted_mean(squared_errors(run.model, part), part.weights)
    return Evaluation(
        **asdict(sample_quality(run.model, dataset, part, stream(run.config.seed, "quality"))),
        reconstruction=error,
        reconstruction_stderr=stderr,
        prior_mismatch=prior_mismatch(run.model, part),
        part="held-out" if final else "validation",
        examples=len(part),
        units="standardised" if run.data.scaling else "the data's own",
        step=run.step,
    )

"""A few of a run's samples and reconstructions, to be looked at."""

from typing import NamedTuple

import numpy as np
import torch

from engine.runs.history import read_examples
from engine.runs.run import Run


class Showcase(NamedTuple):
    samples: np.ndarray
    examples: np.ndarray  # all the validation examples that the run keeps, as it keeps them
    picked: np.ndarray  # of those, half as many as there are samples
    rebuilt: np.ndarray  # from the picked ones


def showcase(run: Run, n: int, seed: int) -> Showcase:
    generator, examples = torch.Generator().manual_seed(seed), read_examples(run.folder).values
    samples = run.sample(n, generator).numpy()
    picked = examples[torch.randperm(len(examples), generator=generator).numpy()[: n // 2]]
    rebuilt = run.decode(run.encode(picked / 255 if run.data.is_images else picked)).numpy()
    return Showcase(samples, examples, picked, rebuilt)

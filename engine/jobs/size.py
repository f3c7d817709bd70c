"""How large a run's steps are, known before it is made."""

import math

from engine.config import RunConfig
from engine.models.table import MODELS


def step_numbers(config: RunConfig, shape: tuple[int, ...]) -> int:
    """The batch size times the most numbers that a step holds for one example."""
    widths = [math.prod(shape), config.width, config.latent_size]
    if config.network == "conv":
        widths.append(math.prod(shape[1:]) // 4 * config.channels)
    if config.uses("n_projections"):
        widths.append(config.n_projections * (config.ascent_steps if config.uses("ascent_steps") else 1))
    if config.uses("prior_components"):
        widths.append(config.prior_components * config.latent_size)
    if MODELS[config.model].term.is_quadratic:
        widths.append(config.batch_size)
    return config.batch_size * max(widths)

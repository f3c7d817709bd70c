"""Comparing two sets of feature vectors: the Fréchet distance of their Gaussians, and precision and recall."""

import math

import torch
from torch import Tensor

NEIGHBOURS = 3


def frechet_distance(a: Tensor, b: Tensor) -> float:
    """‖m_a − m_b‖² + tr(C_a + C_b − 2·(C_a·C_b)^½) for features (n, d) and (m, d): a square, as is the custom.

    With C = RᵀR, the trace of the root is the sum of the singular values of R_a·R_bᵀ. No root of a matrix is taken,
    so the result is real with fewer samples than features too. It is biased upwards, the more so the fewer they are.

    >>> a = torch.tensor([[-1.0], [0.0], [1.0]])
    >>> round(frechet_distance(a, 3 * a + 1), 9)
    5.0
    """
    _check(a, b, least=2)
    a, b = a.double(), b.double()
    root_a, root_b = (torch.linalg.qr((x - x.mean(0)) / math.sqrt(len(x) - 1), mode="r").R for x in (a, b))
    spread = root_a.square().sum() + root_b.square().sum() - 2 * torch.linalg.svdvals(root_a @ root_b.T).sum()
    return float((a.mean(0) - b.mean(0)).square().sum() + spread.clamp(min=0))


def precision_and_recall(real: Tensor, generated: Tensor) -> tuple[float, float]:
    """The share of generated points that lie near real ones, and of real points that lie near generated ones.

    Near is within the distance from a point to its third neighbour in its own set (Kynkäänniemi et al., 2019).
    """
    _check(real, generated, least=NEIGHBOURS + 1)
    real, generated = real.double(), generated.double()
    between = torch.cdist(real, generated)
    return _covered(between, real), _covered(between.T, generated)


def _covered(distances: Tensor, centres: Tensor) -> float:
    radii = torch.cdist(centres, centres).topk(NEIGHBOURS + 1, largest=False).values[:, -1:]  # the first is itself
    return float((distances <= radii).any(0).double().mean())


def _check(a: Tensor, b: Tensor, least: int) -> None:
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[1] or min(len(a), len(b)) < least:
        shapes = f"{tuple(a.shape)} and {tuple(b.shape)}"
        raise ValueError(
            f"the features must have shapes (n, d) and (m, d), with n and m at least {least}, not {shapes}"
        )
    if not (a.isfinite().all() and b.isfinite().all()):
        raise ValueError("the features hold NaN or infinity")

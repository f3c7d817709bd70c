"""The data sets that have a name. Imports no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    label: str
    description: str
    shape: tuple[int, ...]
    offline: bool = True


DATASETS = {
    "digits": Entry("Digits", "1,797 handwritten digits of 8×8 pixels.", (1, 8, 8)),
    "two-gaussians": Entry("Two Gaussians", "Two narrow Gaussians at (±1, 0).", (2,)),
    "circle": Entry("Circle", "A noisy circle of radius 1.5.", (2,)),
    "ring": Entry("Ring of Gaussians", "Eight narrow Gaussians on a circle.", (2,)),
    "moons": Entry("Moons", "Two interleaved half circles.", (2,)),
    "spiral": Entry("Spiral", "A noisy spiral of one and a half turns.", (2,)),
    "manifold": Entry("Manifold", "A wave without ends, made from a Gaussian by a known Lipschitz map.", (2,)),
    "mnist": Entry("MNIST", "70,000 handwritten digits of 28×28 pixels; 12 MB to download.", (1, 28, 28), False),
    "fashion-mnist": Entry("Fashion-MNIST", "70,000 garments of 28×28 pixels; 31 MB to download.", (1, 28, 28), False),
}

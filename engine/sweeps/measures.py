"""The figures that a sweep keeps of each run, and those that the paper gives."""

from typing import NamedTuple


class Measure(NamedTuple):
    label: str
    meaning: str
    lower_is_better: bool = True


MEASURES = {
    "frechet": Measure("Fréchet", "Fréchet distance in a small classifier's features"),
    "wasserstein": Measure("Wasserstein", "exact Wasserstein distance"),
    "precision": Measure("Precision", "share of samples near real examples", lower_is_better=False),
    "recall": Measure("Recall", "share of real examples near samples", lower_is_better=False),
    "reconstruction": Measure("Reconstruction", "summed squared error for each example"),
    "cpu_seconds": Measure("CPU seconds", "CPU seconds of training"),
}


class Published(NamedTuple):
    """On MNIST, each with its ±. FID is in Inception's features, and on another scale than our Fréchet distance."""

    fid: float
    fid_spread: float
    reconstruction: float
    reconstruction_spread: float

    def __str__(self) -> str:
        return f"{self.fid:.2f} / {self.reconstruction:.2f}"


# Nguyen, Nguyen, Ho, Pham and Bui (2021): latent size 8, 22 million weights, 50 epochs.
PUBLISHED = {
    "vae": Published(71.55, 26.65, 18.59, 2.22),
    "gmvae": Published(75.68, 11.95, 18.19, 0.14),
    "vampprior": Published(138.03, 34.09, 29.98, 4.09),
    "prae": Published(100.25, 41.72, 16.20, 3.14),
    "wae": Published(80.77, 11, 11.53, 0.33),
    "swae": Published(80.28, 19.22, 14.12, 2.06),
    "drae": Published(58.04, 20.74, 14.07, 4.31),
    "m-drae": Published(52.92, 13.81, 13.13, 0.33),
    "s-drae": Published(47.97, 13.83, 11.17, 1.73),
    "ps-drae": Published(49.15, 12.93, 11.71, 1.21),
    "mps-drae": Published(44.67, 9.98, 11.01, 1.32),
    "ms-drae": Published(43.57, 10.98, 11.12, 0.91),
}

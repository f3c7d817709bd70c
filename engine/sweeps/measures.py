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
    """On MNIST. FID is in Inception's features, and on another scale than our Fréchet distance."""

    fid: float
    reconstruction: float

    def __str__(self) -> str:
        return f"{self.fid:.2f} / {self.reconstruction:.2f}"


# Nguyen, Nguyen, Ho, Pham and Bui (2021): latent size 8, 22 million weights, 50 epochs.
PUBLISHED = {
    "vae": Published(71.55, 18.59),
    "gmvae": Published(75.68, 18.19),
    "vampprior": Published(138.03, 29.98),
    "prae": Published(100.25, 16.20),
    "wae": Published(80.77, 11.53),
    "swae": Published(80.28, 14.12),
    "drae": Published(58.04, 14.07),
    "m-drae": Published(52.92, 13.13),
    "s-drae": Published(47.97, 11.17),
    "ps-drae": Published(49.15, 11.71),
    "mps-drae": Published(44.67, 11.01),
    "ms-drae": Published(43.57, 11.12),
}

"""Training speed: a VAE epoch against pythae, an s-DRAE step against the published algorithm, and the CUDA graph.

    python -m benchmarks.training [MNIST_FOLDER]

Needs pythae (`pip install --no-deps pythae`). Without a folder, MNIST is downloaded.
"""

import logging
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks.definition import quadratic_costs
from benchmarks.timing import duration, print_table, race, ratio
from engine.config import RunConfig
from engine.data.dataset import Dataset
from engine.data.loading import load_dataset
from engine.discrepancy import VonMisesFisher
from engine.models.autoencoder import Autoencoder
from engine.models.priors import Prior
from engine.models.regularisers import Codes, Regulariser
from engine.runs import create_run
from engine.runs.history import read_metrics
from engine.training.device import warm_up
from engine.training.learner import Learner
from engine.training.trainer import train

# The sizes and the learning rate of pythae's default VAE, whose loss halves the squared error: hence the weight of 2.
VAE = RunConfig(model="vae", data="mnist", network="mlp", width=512, depth=1, latent_size=16).replace(
    learning_rate=1e-4, schedule="constant", reg_weight=2
)


def learner_for(config: RunConfig, dataset: Dataset, device: str = "cpu", capture: bool = True) -> Learner:
    return Learner(config, Autoencoder(config, dataset.spec).to(device), dataset.train, capture)


def our_epoch(data: str, config: RunConfig) -> Callable[[], object]:
    warm_up()
    dataset = load_dataset(data)
    learner = learner_for(config, dataset)
    return lambda: [learner.step() for _ in range(config.steps_per_epoch(len(dataset.train)))]


def pythae_epoch(data: str, config: RunConfig, output: str) -> Callable[[], object]:
    from pythae.data.datasets import BaseDataset
    from pythae.models import VAE, VAEConfig
    from pythae.trainers import BaseTrainer, BaseTrainerConfig

    logging.disable(logging.INFO)
    dataset = load_dataset(data)
    model = VAE(VAEConfig(input_dim=dataset.spec.shape, latent_dim=config.latent_size))
    assert _size(model) == _size(Autoencoder(config, dataset.spec))
    settings = BaseTrainerConfig(
        output_dir=output,
        per_device_train_batch_size=config.batch_size,
        learning_rate=config.learning_rate,
        no_cuda=True,
    )
    trainer = BaseTrainer(model, BaseDataset(dataset.train[:], dataset.train.labels), training_config=settings)
    trainer.prepare_training()
    trainer.callback_handler.callbacks.clear()  # its progress bar
    return lambda: trainer.train_step(epoch=1)


def _size(model: nn.Module) -> int:
    return sum(weights.numel() for weights in model.parameters())


_epoch: Callable[[], object]


def _set_up(make: Callable[[], Callable[[], object]]) -> None:
    global _epoch
    _epoch = make()


def _run_epoch() -> None:
    _epoch()


def epoch_row(data: str, config: RunConfig) -> list[str]:
    """Each has a process of its own, because ours changes how a process treats denormal numbers."""
    with ExitStack() as stack:
        output = stack.enter_context(tempfile.TemporaryDirectory())
        makers = {"ours": partial(our_epoch, data, config), "pythae": partial(pythae_epoch, data, config, output)}
        pools = {
            name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"), _set_up, (make,)))
            for name, make in makers.items()
        }
        times = race({name: lambda pool=pool: pool.submit(_run_epoch).result() for name, pool in pools.items()}, 3)
    return _row(f"{config.learning_rate:g}", times["ours"], times["pythae"])


class PublishedSSFG(Regulariser):
    """The O(n²) cost, and ten steps of Adam from a new location for each batch. It has our fast sampler."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__()
        self.config = config

    def forward(self, codes: Codes, prior: Prior, generator: torch.Generator) -> Tensor:
        x, y = codes.z, prior.sample(len(codes.z), generator, balanced=True)
        location = torch.randn(x.shape[1], generator=generator, requires_grad=True)
        ascent = torch.optim.Adam([location], lr=0.1, maximize=True)

        def value(x: Tensor, y: Tensor, location: Tensor) -> Tensor:
            slicing = VonMisesFisher(location / location.norm(), self.config.kappa)
            directions = slicing.rsample((self.config.n_projections,), generator=generator)
            return quadratic_costs(x, y, directions, self.config.beta).mean()

        for _ in range(10):
            ascent.zero_grad()
            value(x.detach(), y.detach(), location).backward()
            ascent.step()
        return value(x, y, location.detach())


def step_row(dataset: Dataset, network: str, width: int) -> list[str]:
    config = RunConfig(model="s-drae", data=dataset.spec.name, network=network, width=width, batch_size=100)
    published = learner_for(config, dataset)
    published.regulariser = PublishedSSFG(config)
    restarting = learner_for(config.replace(ascent_steps=10, ascent_restart=True), dataset)
    contenders = {"ours": learner_for(config, dataset), "restart": restarting, "published": published}
    times = race({name: learner.step for name, learner in contenders.items()})
    return [
        *_row(f"{dataset.spec.name}, {network}", times["ours"], times["published"]),
        ratio(times["published"], times["restart"]),
    ]


def whole_run_row(model: str) -> list[str]:
    """All that is not a step: snapshots, previews of the bounds, checkpoints, metrics and the guarantee."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        create_run(folder, RunConfig(model=model, device="cpu"))
        start = time.process_time()
        train(folder)
        seconds = time.process_time() - start
        return [model, f"{seconds:.1f} s", f"{1 - read_metrics(folder)[-1]['cpu_seconds'] / seconds:.0%}"]


def graph_row(dataset: Dataset, model: str) -> list[str]:
    config = RunConfig(model=model, data="mnist", network="mlp", width=400, batch_size=100)
    graphed, eager = (learner_for(config, dataset, "cuda", capture) for capture in (True, False))

    def hundred_steps(learner: Learner) -> None:
        for _ in range(100):
            learner.step()
        torch.cuda.synchronize()

    times = race({"graph": partial(hundred_steps, graphed), "eager": partial(hundred_steps, eager)})
    captured = graphed.replayed is not None and graphed.replayed.graph is not None
    return _row(model + ("" if captured else " (not captured)"), *([t / 100 for t in each] for each in times.values()))


def _row(name: str, ours: list[float], theirs: list[float]) -> list[str]:
    return [name, duration(ours), duration(theirs), ratio(theirs, ours)]


def main(data: str = "mnist") -> None:
    warm_up()
    mnist, digits = load_dataset(data), load_dataset("digits")
    print_table(
        ["VAE epoch on MNIST, learning rate", "ours", "pythae", "ratio"],
        (epoch_row(data, VAE.replace(learning_rate=rate)) for rate in (1e-4, 1e-3)),
    )
    print_table(
        ["s-DRAE step", "ours", "O(n²), ten ascent steps", "ratio", "ratio if ours takes ten too"],
        (step_row(*case) for case in [(digits, "mlp", 64), (mnist, "mlp", 400), (mnist, "conv", 128)]),
    )
    print_table(["default run on digits", "processor time", "not in steps"], map(whole_run_row, ["vae", "s-drae"]))
    if torch.cuda.is_available():
        header = [f"step on {torch.cuda.get_device_name()}", "graph", "eager", "ratio"]
        print_table(header, (graph_row(mnist, model) for model in ("vae", "prae", "drae", "s-drae", "ms-drae")))
    else:
        print("\nThere is no GPU, so the CUDA graph is not measured.")


if __name__ == "__main__":
    main(*sys.argv[1:])

from contextlib import contextmanager, nullcontext
from unittest.mock import Mock

import pytest
import torch

from engine.config import RunConfig
from engine.data.loading import load_dataset
from engine.models.autoencoder import Autoencoder
from engine.models.table import MODELS
from engine.training.graph import Replayed
from engine.training.learner import Learner
from engine.training.trainer import train
from tests.small_runs import small_run

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("can_capture", [True, False])
def test_each_call_is_one_step_whether_the_capture_works_or_not(can_capture, monkeypatch):
    """With a stand-in for CUDA, which like the real one records work during a capture and does none."""
    done, capturing = [], []

    def step():
        if capturing and not can_capture:
            raise RuntimeError("operation not permitted when stream is capturing")
        if not capturing:
            done.append("eager")

    @contextmanager
    def capture(graph, stream):
        capturing.append(True)
        try:
            yield
        finally:
            capturing.clear()

    cuda = Mock(graph=capture, stream=nullcontext, CUDAGraph=lambda: Mock(replay=lambda: done.append("replay")))
    with monkeypatch.context() as patch:
        patch.setattr("engine.training.graph.torch", Mock(cuda=cuda))
        replayed = Replayed(step, Mock())
        for _ in range(2):
            for _ in range(5):
                replayed()
            replayed.reset()
    assert done == 2 * (3 * ["eager"] + 2 * ["replay" if can_capture else "eager"])


@needs_gpu
@pytest.mark.parametrize("name", MODELS)
def test_the_graph_learns_as_the_eager_step_does_through_a_change(name):
    digits, config = load_dataset("digits"), RunConfig(model=name, learning_rate=1e-4)
    losses = []
    for capture in True, False:
        learner = Learner(config, Autoencoder(config, digits.spec, digits.train).cuda(), digits.train, capture)
        for number in range(16):
            learner.configure(config if number < 8 else config.replace(reg_weight=20, kappa=50, n_components=2))
            learner.step()
            losses.append(learner.take_terms()["loss"])
        assert not capture or learner.replayed.graph is not None
    assert losses[:16] == pytest.approx(losses[16:], rel=1e-2)


@needs_gpu
def test_a_step_that_cannot_be_captured_runs_eagerly():
    generator, total = torch.Generator("cuda"), []
    replayed = Replayed(lambda: total.append(torch.rand((), device="cuda", generator=generator).item()), generator)
    for _ in range(6):
        replayed()
    assert (replayed.graph, len(total)) == (None, 6)


@needs_gpu
def test_training_picks_the_gpu(tmp_path):
    status = train(small_run(tmp_path))
    assert (status.state, status.device) == ("finished", torch.cuda.get_device_name())

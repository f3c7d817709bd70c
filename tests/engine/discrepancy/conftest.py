import pytest
import torch

from engine.discrepancy import arrays, clouds, slices, starts, sweep


@pytest.fixture(params=["numpy", "torch"])
def either_library(request, monkeypatch):
    """Also runs a test on tensors throughout, which is the code that a GPU runs."""
    if request.param == "torch":
        for module in (arrays, clouds, slices, starts, sweep):
            monkeypatch.setattr(module, "native", torch.Tensor.detach)


@pytest.fixture
def pair(generator):
    x = torch.randn(40, 3, generator=generator, dtype=torch.float64)
    y = torch.randn(40, 3, generator=generator, dtype=torch.float64)
    return x, y * torch.tensor([2.0, 1.0, 0.5]) + 0.4

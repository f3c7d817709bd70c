"""Tensors in a run folder: the weights, the checkpoint, and the copy of a user's data."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from engine.runs.files import reading, write_atomically


def write_tensors(path: Path, tensors: Mapping[str, Tensor | None], durable: bool = False) -> None:
    present = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items() if tensor is not None}
    write_atomically(path, safetensors.torch.save(present), durable)


def read_tensors(path: Path) -> dict[str, Tensor]:
    with reading(path):
        return safetensors.torch.load(path.read_bytes())


def write_weights(path: Path, model: nn.Module, step: int, durable: bool = False) -> None:
    write_tensors(path, model.state_dict() | {"step": torch.tensor(step)}, durable)


def load_weights(path: Path, model: nn.Module) -> int:
    """Fills the model, from floats of any precision, and gives the step that the weights are from."""
    tensors = read_tensors(path)
    with reading(path):
        step = int(tensors.pop("step"))
        load_state(model, tensors)
    return step


def load_state(module: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise ValueError("it holds numbers that are not finite")
    try:
        module.load_state_dict(tensors)
    except RuntimeError as error:
        raise ValueError("its weights do not fit the run's network") from error

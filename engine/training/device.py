"""Where a run computes."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch


def choose_device(wish: str) -> torch.device:
    if wish == "auto":
        wish = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(wish)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ValueError(f"there is no device {wish}: PyTorch sees {torch.cuda.device_count()} GPUs on this machine")
    return device


def describe_device(device: torch.device, threads: int) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"CPU, {threads} thread{'s' * (threads > 1)}"


@contextmanager
def computing_on(device: torch.device, threads: int) -> Iterator[None]:
    """Sets the process up for training, and puts it back afterwards."""
    before = torch.get_num_threads()
    torch.set_flush_denormal(True)  # Adam's moments decay into denormal numbers, on which a CPU is many times slower
    torch.set_num_threads(threads or before)
    try:
        with torch.cuda.device(device) if device.type == "cuda" else nullcontext(), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(False)


def warm_up() -> None:
    """For a process that is there to train, before any other work: threads inherit the flushing of denormal numbers
    only when they start, and the first bound imports for a second."""
    importlib.import_module("ot")
    torch.set_flush_denormal(True)

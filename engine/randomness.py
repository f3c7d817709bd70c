"""Random streams that depend on nothing but a seed and their purpose, so that there is no state to store."""

import hashlib

import torch


def derive_seed(seed: int, purpose: str, index: int = 0) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed} {purpose} {index}".encode(), digest_size=7).digest())


def stream(seed: int, purpose: str, index: int = 0) -> torch.Generator:
    return torch.Generator().manual_seed(derive_seed(seed, purpose, index))

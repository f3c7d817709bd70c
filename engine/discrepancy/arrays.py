"""The few array operations that NumPy and torch spell differently.

Everything from the clouds to the costs is written once, for either kind of array. On the CPU it runs on NumPy: its sort
is many times faster than torch's, its calls cost less, and it does not stall on a busy machine as torch's threads do.
On any other device it runs on the tensors themselves.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .threads import across_threads

Rows = Any
"""A NumPy array or a tensor."""

# Overflow and NaN are reported once, from the result, and not by each of NumPy's operations.
quiet = np.errstate(all="ignore")

# Widening a float32 leaves this many low bits of the float64 free.
FREE_BITS = 29
# In multiplications: BLAS starts no threads of its own up to the first size, and ours pay from the second.
LONE_PRODUCT, SHARED_PRODUCT = 2**18, 2**25


def native(tensor: Tensor) -> Rows:
    """The same memory, as the kind of array that is fastest on its device."""
    return tensor.numpy(force=True) if tensor.is_cpu else tensor.detach()


def to_tensor(rows: Rows) -> Tensor:
    return rows if isinstance(rows, Tensor) else torch.from_numpy(rows)


def library(rows: Rows) -> Any:
    return torch if isinstance(rows, Tensor) else np


def dot(first: Rows, second: Rows) -> Rows:
    """Along the last axis."""
    return (first * second).sum(-1) if isinstance(first, Tensor) else np.vecdot(first, second)


def product(first: Rows, second: Rows) -> Rows:
    """Of two matrices. Giving torch the output keeps a caller's autocast from lowering the precision."""
    if isinstance(first, Tensor):
        return torch.mm(first, second, out=first.new_empty(first.shape[0], second.shape[1]))
    (rows, inner), columns = first.shape, second.shape[1]
    if rows * inner * columns <= LONE_PRODUCT:
        return first @ second
    result, every = np.empty((rows, columns), first.dtype), slice(None)
    longer = max(rows, columns)
    step = -(-longer // (1 if rows * inner * columns < SHARED_PRODUCT else torch.get_num_threads()))
    bands = [slice(start, start + step) for start in range(0, longer, step)]

    @quiet
    def multiply(part: tuple[slice, slice]) -> None:
        np.matmul(first[part[0]], second[:, part[1]], out=result[part])

    across_threads(multiply, [(band, every) if rows > columns else (every, band) for band in bands])
    return result


def zeros(shape: tuple[int, ...], like: Rows) -> Rows:
    return library(like).zeros(shape, dtype=like.dtype, device=like.device)


def cast(rows: Rows, dtype: Any) -> Rows:
    return library(rows).asarray(rows, dtype=dtype)


def joined(parts: list[Rows], axis: int = 0) -> Rows:
    return parts[0] if len(parts) == 1 else library(parts[0]).concatenate(parts, axis)


def counting(size: int, like: Rows) -> Rows:
    return library(like).arange(size, device=like.device)


def both_orders(rows: Rows) -> Rows:
    """(2, L, n): the rows as they are, and reversed."""
    return torch.stack([rows, rows.flip(1)]) if isinstance(rows, Tensor) else np.array([rows, rows[:, ::-1]])


def at(rows: Rows, columns: Rows) -> Rows:
    """Picks along the last axis: the same columns of every row, or columns of its own for each, which broadcast."""
    if columns.ndim == 1:
        return rows.index_select(-1, columns) if isinstance(rows, Tensor) else rows.take(columns, -1, mode="clip")
    starts = counting(math.prod(rows.shape[:-1]), rows).reshape(*rows.shape[:-1], 1) * rows.shape[-1]
    return rows.take(starts + columns)


def sort_rows(rows: Rows, with_order: bool) -> tuple[Rows, Rows | None]:
    """Each row in rising order and, if asked for, the columns that the values came from. May overwrite `rows`."""
    if isinstance(rows, Tensor):
        values, order = rows.sort()
        return values, order
    if with_order and rows.dtype == np.float32 and rows.shape[-1] <= 2 ** (FREE_BITS - 1):
        return _sort_packed(rows)
    columns = rows.argsort() if with_order else None
    rows.sort()
    return rows, columns


def _sort_packed(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hides each column number below its value's last bit: a plain sort then does an argsort's job, twice as fast."""
    keys = rows.astype(np.float64)
    # A zero with a number hidden in it would be a denormal, which the processor may be set to flush.
    keys += 2.0**-1000
    columns = keys.view(np.int64)
    columns |= np.arange(rows.shape[-1])
    keys.sort()
    rows[...] = keys
    columns &= 2**FREE_BITS - 1
    return rows, columns


def add_at(totals: Rows, columns: Rows, values: Rows, repeats: bool) -> None:
    """Adds each value to its column of its row of `totals`, which is zero before."""
    if isinstance(totals, Tensor):
        totals.scatter_add_(1, columns, values)
        return
    places = (columns + np.arange(0, totals.size, totals.shape[1])[:, None]).ravel()
    if repeats:
        np.add.at(totals.ravel(), places, values.ravel())
    else:
        totals.ravel()[places] = values.ravel()

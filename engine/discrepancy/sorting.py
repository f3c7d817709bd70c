"""Sorting rows: the larger part of the work. On the CPU, NumPy's vectorised sort is many times faster than torch's."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

# Widening a float32 leaves this many low bits of the float64 free.
FREE_BITS = 29
THREADED_FROM = 2**19


def sort_rows(rows: Tensor, with_order: bool) -> tuple[Tensor, Tensor | None]:
    """Each row in rising order and, if asked for, the columns that the values came from. May overwrite `rows`."""
    if not rows.is_cpu:
        values, columns = rows.sort()
        return values, columns
    array = rows.numpy()
    if not with_order:
        _across_threads(np.ndarray.sort, array)
        return rows, None
    order = np.empty(array.shape, np.int64)
    packable = array.dtype == np.float32 and array.shape[1] <= 2 ** (FREE_BITS - 1)
    _across_threads(_sort_packed if packable else _sort_indirectly, array, order)
    return rows, torch.from_numpy(order)


def _sort_packed(values: np.ndarray, order: np.ndarray) -> None:
    """Hides each column number below its value's last bit, where a plain sort carries it along: 2× an argsort's speed."""
    keys = order.view(np.float64)
    keys[...] = values
    # A zero with a number hidden in it would be a denormal, which the processor may be set to flush.
    keys += 2.0**-1000
    order |= np.arange(values.shape[1])
    keys.sort()
    with np.errstate(under="ignore"):
        values[...] = keys
    order &= 2**FREE_BITS - 1


def _sort_indirectly(values: np.ndarray, order: np.ndarray) -> None:
    order[...] = values.argsort()
    values.sort()


def _across_threads(sort: Callable[..., None], *arrays: np.ndarray) -> None:
    threads = 1 if arrays[0].size < THREADED_FROM else min(torch.get_num_threads(), len(arrays[0]))
    if threads == 1:
        sort(*arrays)
        return
    own, *others = zip(*(np.array_split(array, threads) for array in arrays), strict=True)
    with ThreadPoolExecutor(len(others)) as pool:
        jobs = [pool.submit(sort, *share) for share in others]
        sort(*own)
        for job in jobs:
            job.result()

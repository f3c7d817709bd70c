"""Sharing NumPy work among the cores that torch may use."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import TypeVar

import torch
from threadpoolctl import ThreadpoolController

Share = TypeVar("Share")
Result = TypeVar("Result")

_blas_setting = Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def across_threads(job: Callable[[Share], Result], shares: Sequence[Share]) -> list[Result]:
    """`job` for each share, with BLAS held to one thread meanwhile.

    BLAS's own threads spin for a while after a product, which would stall the torch code of the caller many times over.
    """
    threads = min(torch.get_num_threads(), len(shares))
    with _blas_setting, _blas().limit(limits=1):
        if threads == 1:
            return list(map(job, shares))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(job, shares))

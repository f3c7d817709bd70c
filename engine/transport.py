"""Exact optimal transport between two finite sets."""

import numpy as np
from numpy.typing import ArrayLike


def transport_cost(costs: np.ndarray, row_shares: ArrayLike = (), column_shares: ArrayLike = ()) -> float:
    """The least mean cost of moving the rows' mass to the columns. Shares sum to one, and are equal by default.

    >>> transport_cost(np.array([[0.0, 1.0], [3.0, 1.0]]), row_shares=[0.75, 0.25])
    0.5
    """
    import ot  # A second to import, which reading a stored bound should not pay.

    return float(ot.emd2(np.asarray(row_shares), np.asarray(column_shares), costs, numItermax=10**9))

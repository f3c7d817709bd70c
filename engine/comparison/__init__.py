"""How two clouds of a user differ: the six discrepancies, the best direction, and a permutation test."""

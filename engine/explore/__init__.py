"""Experiments on two small clouds, each of which shows one property of the discrepancies."""

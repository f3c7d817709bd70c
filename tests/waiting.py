"""Waiting for what another thread or process does."""

import time


def eventually(look, patience=120):
    """The first true thing that `look()` gives. The patience is only there to end a test that would hang."""
    deadline = time.monotonic() + patience
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found

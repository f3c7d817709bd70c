from contextlib import ExitStack

import pytest

from app.services import background, services
from engine.jobs.queue import RunQueue


@pytest.fixture
def serving(monkeypatch, tmp_path):
    """Starts the services with some settings, in a new home. Its runs wait for ever, so no worker starts."""
    monkeypatch.setattr(RunQueue, "_begin", lambda *_: None)
    with ExitStack() as stack:

        def start(**settings):
            for name, value in {"home": tmp_path / "home", "warm": 0, **settings}.items():
                monkeypatch.setenv(f"SLICESCOPE_{name.upper()}", str(value))
            stack.enter_context(background())
            return services()

        yield start

"""One server and one Chromium for each test process, and a fresh tab for each test."""

import pytest

from tests.browser.driver import App, projector, running_chromium, running_server


@pytest.fixture(scope="session")
def server(private_home):
    """The app's URL. It shares SLICESCOPE_HOME with the tests, so it sees the runs that they make."""
    with running_server() as url:
        yield url


@pytest.fixture(scope="session")
def chromium():
    with running_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def profile(chromium):
    """Shared between the tests, which spares each from fetching and compiling the scripts again."""
    return projector(chromium)


@pytest.fixture
def app(profile, server):
    """A tab of the owner's."""
    yield from _watched_tab(profile, server)


@pytest.fixture
def visitor(chromium, server):
    """A tab of someone who has never been here."""
    with projector(chromium, owner=False) as profile:
        yield from _watched_tab(profile, server)


def _watched_tab(profile, server):
    """Fails the test on a request to another host, an error in the console, or an exception on the page."""
    tab = App(profile, server)
    yield tab
    problems = tab.problems + tab.faults()
    tab.page.close()
    assert not problems

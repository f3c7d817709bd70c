"""The features as calls of the HTTP API, through gradio_client."""

from pathlib import Path

from gradio_client import Client, handle_file

from benchmarks.interfaces.inputs import Input
from benchmarks.timing import timed
from engine.readers.files import read_file
from tests.browser.driver import TOKEN, running_server

# The limit on one answer.
MOST_ROWS = 5000


def client_of(url: str) -> Client:
    return Client(f"{url}demo/", headers={"Authorization": f"Bearer {TOKEN}"}, verbose=False, analytics_enabled=False)


class Api:
    def __init__(self, url: str) -> None:
        self.client = client_of(url)

    def _call(self, endpoint: str, **arguments: object) -> float:
        return timed(lambda: self.client.predict(**arguments, api_name=f"/{endpoint}"))

    def start(self) -> float:
        with running_server() as url:
            return timed(lambda: client_of(url).predict(api_name="/runs"))

    def directions(self, given: Input, out: Path, seed: int) -> float:
        return self._call("directions", kappa=5.0 + seed, n=given.count, seed=seed)

    def compare(self, given: Input, out: Path, seed: int) -> float:
        return self._call("compare_files", first=handle_file(given.first), second=handle_file(given.second), seed=seed)

    def bounds(self, given: Input, out: Path, seed: int) -> float:
        return self._call("bounds", run=given.runs[seed].name)

    def sample(self, given: Input, out: Path, seed: int) -> float:
        return self._call("sample", run=given.runs[seed].name, n=min(given.count, MOST_ROWS))

    def codes(self, given: Input, out: Path, seed: int) -> float:
        return self._call(
            "reconstruct", run=given.runs[seed].name, x=read_file(given.first).values[:MOST_ROWS].tolist()
        )

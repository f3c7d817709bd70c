import pytest

from engine.readers.files import read_file
from engine.readers.selection import Selection


@pytest.fixture
def read(tmp_path):
    """Reads text, bytes, or whatever a function saves at the path that it is given."""

    def read(content, name="table.csv", **selection):
        path = tmp_path / name
        if callable(content):
            content(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, Selection(**selection))

    return read

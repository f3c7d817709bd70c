"""`python -m app.health` fails unless the server on this machine answers. It is a container's health check."""

import os
from http.client import HTTPConnection

from app.listening import HEALTH, PORT, sub_path


def is_healthy() -> bool:
    connection = HTTPConnection("127.0.0.1", int(os.environ.get("SLICESCOPE_PORT") or PORT), timeout=8)
    connection.request("GET", sub_path(os.environ.get("SLICESCOPE_BASE_PATH", "")) + HEALTH)
    return connection.getresponse().status == 200


if __name__ == "__main__":
    raise SystemExit(not is_healthy())

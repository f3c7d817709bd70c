"""`python -m app.health` fails unless the server on this machine answers. It is a container's health check."""

import os
from http.client import HTTPConnection


def is_healthy() -> bool:
    connection = HTTPConnection("127.0.0.1", int(os.environ.get("SLICESCOPE_PORT") or 8501), timeout=8)
    connection.request(
        "GET", f"/{os.environ.get('SLICESCOPE_BASE_PATH', '').strip('/')}".rstrip("/") + "/_stcore/health"
    )
    return connection.getresponse().status == 200


if __name__ == "__main__":
    raise SystemExit(not is_healthy())

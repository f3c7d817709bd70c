"""Where the server answers. The command line and the health check import this, so it imports nothing."""

PORT = 8501
HEALTH = "/_stcore/health"


def sub_path(given: str) -> str:
    """With a slash in front and none behind, or else empty.

    >>> sub_path("course/slicescope/"), sub_path("/")
    ('/course/slicescope', '')
    """
    return f"/{given.strip('/')}".rstrip("/")

"""Turning an error into the one line that a user sees."""

from pydantic import ValidationError


def explain(error: Exception) -> str:
    """The cause of a `ValueError` or an `OSError`, on one line."""
    if isinstance(error, ValidationError):
        causes = (
            (".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, "))
            for problem in error.errors()
        )
        text = "; ".join(f"{field}: {cause}" if field else cause for field, cause in causes)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    else:
        text = str(error)
    return " ".join(text.split())

"""A caller is the owner, a visitor's name, or a stranger."""

import re

OWNER = "owner"
STRANGER = "stranger"  # anyone who sends no cookie

# The gate writes the caller into this header, whatever the request had there.
CALLER_HEADER = "x-slicescope-caller"

_FOLDERS_OF_A_PATH = re.compile(r"(?<![\w:/.])(?:[A-Z]:\\|/)(?:[^\s/\\]+[/\\])+")


def told(caller: str, cause: str) -> str:
    """The cause of an error as this caller may read it: only the owner sees the server's paths.

    >>> told(STRANGER, "no run at /srv/home/runs/first; see https://example.org/a/b")
    'no run at first; see https://example.org/a/b'
    """
    return cause if caller == OWNER else _FOLDERS_OF_A_PATH.sub("", cause)

"""Where the product stores things."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """The folder for runs, uploads, downloads and caches. `SLICESCOPE_HOME` moves it."""
    return Path(os.environ.get("SLICESCOPE_HOME") or user_data_path("slicescope")).expanduser().absolute()

"""Where the trained runs that ship with the product are. `python -m checkpoints` rebuilds them."""

from pathlib import Path

GALLERY = Path(__file__).resolve().parents[1] / "checkpoints"

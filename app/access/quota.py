"""How much work a visitor may ask for at once."""

from contextlib import AbstractContextManager

from app.settings import MB, Settings
from engine.config import RunConfig
from engine.export.archive import RUN_BYTES
from engine.jobs.size import step_numbers
from engine.readers import limits

_UNPACKED = 4  # times the size of an upload
_PIXELS_A_BYTE = 40  # of an upload: a well-packed photograph has about 10
_LEAST_WIDTH = 100  # a narrow cloud still has all its slices to sort


def narrowed(settings: Settings) -> AbstractContextManager[None]:
    """Within it, the engine refuses a large network, and a small upload that unpacks into much, before it begins."""
    upload = settings.visitor_upload_mb * MB
    unpacked = (limits.WORKBOOK_BYTES, limits.ARRAY_BYTES, limits.ZIP_BYTES, RUN_BYTES, limits.HELD_BYTES)
    return limits.narrowed(
        {
            **dict.fromkeys(unpacked, _UNPACKED * upload),
            limits.CELLS: upload // 2,
            limits.ALL_PIXELS: _PIXELS_A_BYTE * upload,
            limits.WEIGHTS: settings.visitor_weights,
        }
    )


def check_step(settings: Settings, config: RunConfig, shape: tuple[int, ...]) -> None:
    _check_size(settings, step_numbers(config, shape), "a step of this run", "lower the batch size")


def check_comparison(settings: Settings, rows: int, columns: int) -> None:
    _check_size(settings, rows * max(columns, _LEAST_WIDTH), "this comparison", "take fewer rows")


def _check_size(settings: Settings, numbers: int, what: str, remedy: str) -> None:
    if numbers > settings.visitor_compute:
        raise ValueError(
            f"{what} works on {numbers:,} numbers, and a visitor's limit is {settings.visitor_compute:,}: {remedy}"
        )

"""What a user says about their file. Imports nothing heavy: configs and `--help` hold it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Selection(BaseModel):
    """Which part of a file to use, and the answers to what the file leaves open. `None` is "as the file shows"."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: tuple[str, ...] | None = Field(default=None, min_length=1)
    ignore: tuple[str, ...] | None = None
    label: str | None = None  # "" says that there is none
    weight: str | None = None
    sheet: str | None = None  # of a workbook; for .npz, the array
    header_row: int | None = Field(default=None, ge=0)  # counted from 1; 0 says that there is no header
    decimal: Literal[".", ","] | None = None
    image_size: Literal[8, 28, 64] | None = None

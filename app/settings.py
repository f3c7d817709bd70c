"""What the host of a server may set. Each field is the environment variable SLICESCOPE_ and its name in capitals."""

import os
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

MB = 10**6


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, alias_generator=lambda name: f"SLICESCOPE_{name.upper()}"
    )

    token: str | None = Field(default=None, min_length=16, repr=False)
    password: str | None = Field(default=None, repr=False)
    keep_days: int = Field(default=30, ge=0)  # 0 keeps visitors' workspaces for ever
    warm: bool = True

    # For the whole server.
    workers: int = Field(default=2, ge=1)
    ray: str | None = None
    ray_gpus: float | None = None
    queue: int = Field(default=100, ge=0)
    disk_mb: float = Field(default=20_000, gt=0)
    held_mb: float = Field(default=2_000, gt=0)
    server_rate: float = Field(default=1_000, gt=0)
    comparisons: int = Field(default=2, ge=1)

    # For each visitor.
    visitor_queued: int = Field(default=5, ge=0)
    visitor_run_minutes: float = Field(default=10, gt=0)
    visitor_weights: int = Field(default=5_000_000, ge=1)
    visitor_upload_mb: int = Field(default=50, ge=1)
    visitor_disk_mb: float = Field(default=500, gt=0)
    visitor_rate: float = Field(default=30, gt=0)
    visitor_compute: int = Field(default=5_000_000, ge=1)

    @classmethod
    def from_environment(cls) -> Self:
        """An empty variable counts as not set, as a compose file passes those that it has no value for."""
        return cls.model_validate({name: value for name, value in os.environ.items() if value})

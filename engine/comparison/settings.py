"""What can be chosen about a comparison. Imports no torch."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Statistic = Literal["combined", "sfg", "ssfg", "max_sfg"]

TITLES = {"sfg": "SFG", "max_sfg": "max-SFG", "ssfg": "SSFG", "pssfg": "PSSFG", "mssfg": "MSSFG", "mpssfg": "MPSSFG"}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    beta: float = Field(default=0.1, ge=0, le=1)
    kappa: float = Field(default=10.0, ge=0, le=1e6)
    components: int = Field(default=5, ge=1, le=50)
    seed: int = Field(default=0, ge=0, lt=2**63)
    rescale: bool = False
    statistic: Statistic = "combined"
    permutations: int = Field(default=199, ge=0, le=99_999)  # 0 skips the test

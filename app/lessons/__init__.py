"""The lessons, each a TOML file in this folder. docs/app.md says how to write one."""

import functools
import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

Query = dict[str, str | int | float]


class Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    page: str
    before: Query
    """The controls while the question is asked."""
    change: Query
    """What changes once the student has predicted. An empty text takes a control back to its default."""
    question: str
    choices: list[str]
    answer: str
    explanation: str
    claim: str
    """What the answer and its explanation assert, as Python. Only the tests run it."""

    @model_validator(mode="after")
    def _check_answer(self) -> Self:
        if self.answer not in self.choices:
            raise ValueError(f"the answer “{self.answer}” is not one of the choices")
        return self

    @property
    def after(self) -> Query:
        return {key: value for key, value in (self.before | self.change).items() if value != ""}


class Lesson(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: str
    steps: list[Step]


@functools.cache
def lessons() -> dict[str, Lesson]:
    """In order, by name: 3-kappa.toml is the third lesson, "kappa"."""
    files = sorted(Path(__file__).parent.glob("*.toml"), key=lambda file: int(file.stem.partition("-")[0]))
    return {file.stem.partition("-")[2]: Lesson(**tomllib.loads(file.read_text(encoding="utf-8"))) for file in files}

"""A lesson on a page: it sets the controls, asks for a prediction, and shows the answer.

`?lesson=kappa` starts a lesson. On its way the URL holds `lesson=kappa.2`, the guess, and the controls themselves.
"""

from dataclasses import dataclass

from app.lessons import Lesson, Query, Step, lessons
from app.ui.address import PRESENT, address
from app.ui.component import mount
from app.ui.controls import Choice, Field
from app.ui.navigation import go_to


@dataclass(frozen=True)
class Position:
    name: str
    number: int
    """Of the step, from 1. It is 0 in a link that is yet to set the controls."""

    def __str__(self) -> str:
        return f"{self.name}.{self.number}"

    @property
    def lesson(self) -> Lesson:
        return lessons()[self.name]

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    @property
    def guess(self) -> Choice:
        return Choice("guess", "", dict.fromkeys(["none", *map(str, range(len(self.step.choices)))], ""))

    def following(self) -> "Position | None":
        if self.number < len(self.lesson.steps):
            return Position(self.name, self.number + 1)
        names = list(lessons())
        return next((Position(name, 1) for name in names[names.index(self.name) + 1 :]), None)


def _read_position(text: str) -> Position | None:
    name, _, number = text.partition(".")
    if name not in lessons() or number not in ("", *map(str, range(1, len(lessons()[name].steps) + 1))):
        raise ValueError("there is no such lesson")
    return Position(name, int(number or 0))


LESSON = Field("lesson", "Lesson", None, _read_position)


def steer_lesson() -> None:
    """Before the page runs: follows what was pressed on the card, and narrows the page to the step's controls."""
    current, position = address(), LESSON.value
    pressed = (current.take_event("lesson", "press") or {}).get("detail")
    current.taught = None
    if position is None:
        return
    if not position.number:
        _open(Position(position.name, 1))
    elif position.step.page != current.page:
        _open(position)
    elif pressed == "next":
        _open(position.following())
    elif pressed == "leave":
        current.update({LESSON.key: None, position.guess.key: None})
    elif pressed in ("before", "after") or position.guess.changed:
        step = position.step
        _show(position, step.before if pressed == "before" else step.after, guess=position.guess.value)
    else:
        current.taught = set(position.step.change)


def lesson_card() -> None:
    position = LESSON.value
    if position is None:
        return
    step, guess, following = position.step, position.guess.value, position.following()
    number = list(lessons()).index(position.name) + 1
    last = position.number == len(position.lesson.steps)
    content: dict[str, object] = {
        "title": f"{number}. {position.lesson.title}",
        "progress": f"{position.number} of {len(position.lesson.steps)}",
        "question": step.question,
        "choices": step.choices,
        "next": "Finish" if following is None else "Next lesson" if last else "Next",
    }
    if guess != "none":
        before = all(address().query.get(key) == _text(step.before.get(key)) for key in step.change)
        verdict = {"guess": int(guess), "answer": step.choices.index(step.answer), "explanation": step.explanation}
        content |= verdict | {"showingBefore": before}
    mount("lesson", "lesson", content)


def _open(position: Position | None) -> None:
    if position is None:
        go_to("home")
    else:
        _show(position, position.step.before)


def _show(position: Position, controls: Query, **more: str) -> None:
    kept = {key: text for key, text in address().query.items() if key == PRESENT}
    address().changed.clear()
    go_to(position.step.page, **controls, lesson=position, **more, **kept)


def _text(value: object) -> str | None:
    return None if value is None else str(value)

"""Controls. Each is declared once, keeps its value in the URL, and can be read whether or not it is drawn."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeVar

from app.ui.address import address, presenting
from app.ui.component import mount

T = TypeVar("T")
Number = TypeVar("Number", int, float)

# Round numbers that are nearly even on a log scale.
_DECADE = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3.2, 3.6, 4, 4.5, 5, 5.6, 6.3, 7, 8, 9)
_LARGEST_SEED = 2**31 - 1


class Control(Generic[T]):
    key: str
    label: str
    default: T
    help: str = ""

    @property
    def value(self) -> T:
        """The value in the URL. One that is broken or out of range gives way to the default, with a notice."""
        current = address()
        text = current.query.get(self.key)
        if text is None:
            return self.default
        try:
            return self.parse(text)
        except ValueError as error:
            current.update({self.key: None})
            current.notify(f"“{text[:40]}” will not do for {self.key}: {error}. Its default is used instead.")
            return self.default

    @property
    def changed(self) -> bool:
        """Whether this run of the page is the answer to the user's moving this control."""
        return self.key in address().changed

    def set(self, value: T | None) -> None:
        """Sets the value from code, or with None goes back to the default. Call it before the control is drawn."""
        address().update({self.key: None if value is None else self.format(value)})

    def parse(self, text: str) -> T:
        raise NotImplementedError

    def format(self, value: T) -> str:
        return str(value)

    def appearance(self) -> dict[str, Any]:
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        """What the browser needs to draw the control."""
        common = {"key": self.key, "label": self.label, "help": self.help, "value": self.format(self.value)}
        return common | self.appearance()


@dataclass
class Slider(Control[Number]):
    """A number, whole if the default is an `int`. A log slider whose range starts at 0 jumps from there to `log_from`.

    The handle moves between stops; any number in the range can be typed or given in the URL.
    """

    key: str
    label: str
    low: Number
    high: Number
    default: Number
    _: KW_ONLY
    step: float | None = None
    log: bool = False
    log_from: float = 0.1
    stops: Sequence[Number] = ()
    play: bool = False
    ends: tuple[str, str] | None = None
    mark: str = ""
    """A word on the track at the default. Pressing it goes back to the default, and follows it from then on."""
    help: str = ""

    def parse(self, text: str) -> Number:
        return _parse_number(text, type(self.default), self.low, self.high)

    def format(self, value: Number) -> str:
        return f"{value:.12g}"

    def appearance(self) -> dict[str, Any]:
        looks = {"play": self.play, "ends": self.ends, "mark": self.mark}
        return {"type": "slider", "stops": self._stops, "default": self.default, **looks}

    @functools.cached_property
    def _stops(self) -> str:
        whole = isinstance(self.default, int)
        inner: Sequence[float]
        if self.stops:
            inner = self.stops
        elif self.log:
            start = self.low or self.log_from
            powers = range(math.floor(math.log10(start)), math.ceil(math.log10(self.high)))
            inner = [stop for power in powers for digits in _DECADE if (stop := digits * 10.0**power) >= start]
        else:
            step = self.step or (1 if whole else (self.high - self.low) / 100)
            inner = [round(self.low + step * index, 10) for index in range(round((self.high - self.low) / step))]
        kept: set[float] = {round(stop) if whole else stop for stop in inner if self.low < stop < self.high}
        return " ".join(dict.fromkeys(f"{stop:.12g}" for stop in sorted({self.low, *kept, self.high})))


@dataclass
class Seed(Control[int]):
    key: str = "seed"
    label: str = "Seed"
    default: int = 0
    help: str = "The same seed gives the same random numbers."

    def parse(self, text: str) -> int:
        return _parse_number(text, int, 0, _LARGEST_SEED)

    def appearance(self) -> dict[str, Any]:
        return {"type": "seed", "high": _LARGEST_SEED}


@dataclass
class Choice(Control[str]):
    """One of `options`, which maps the word in the URL to the label shown. By default, the first."""

    key: str
    label: str
    options: Mapping[str, str]
    default: str = ""
    _: KW_ONLY
    menu: bool = False
    """Always a drop-down menu. Otherwise a few short options are buttons side by side."""
    help: str = ""

    def __post_init__(self) -> None:
        self.default = self.default or next(iter(self.options))

    def parse(self, text: str) -> str:
        if text not in self.options:
            raise ValueError("it is not one of the choices")
        return text

    def appearance(self) -> dict[str, Any]:
        fits = sum(len(label) + 3 for label in self.options.values()) <= 42
        return {"type": "buttons" if fits and not self.menu else "menu", "options": list(self.options.items())}


class Tabs(Choice):
    """The views of a page. The page computes only the one that `value` names."""

    def appearance(self) -> dict[str, Any]:
        return super().appearance() | {"type": "tabs"}


@dataclass
class Toggle(Control[bool]):
    key: str
    label: str
    default: bool = False
    _: KW_ONLY
    help: str = ""

    def parse(self, text: str) -> bool:
        if text not in ("0", "1"):
            raise ValueError("it must be 0 or 1")
        return text == "1"

    def format(self, value: bool) -> str:
        return "1" if value else "0"

    def appearance(self) -> dict[str, Any]:
        return {"type": "toggle"}


@dataclass
class Field(Control[T]):
    """Any value that can be written as text. `read` raises `ValueError` for text that it cannot use."""

    key: str
    label: str
    default: T
    read: Callable[[str], T]
    write: Callable[[T], str] = str
    _: KW_ONLY
    placeholder: str = ""
    help: str = ""

    def parse(self, text: str) -> T:
        return self.read(text)

    def format(self, value: T) -> str:
        return self.write(value)

    def appearance(self) -> dict[str, Any]:
        return {"type": "field", "placeholder": self.placeholder}


def panel(*controls: Control[Any], more: Sequence[Control[Any]] = (), key: str = "") -> None:
    """Draws controls one under another, with `more` folded away. In presenter mode, only those that the link names."""
    every = (*controls, *more)
    shown, folded = (every, ()) if presenting() else (controls, more)
    mount("panel", f"panel-{key or every[0].key}", {"controls": described(shown), "more": described(folded)})


def described(controls: Sequence[Control[Any]]) -> list[dict[str, Any]]:
    named = address().named_controls()
    return [control.describe() for control in controls if named is None or control.key in named]


def _parse_number(text: str, kind: type[Number], low: float, high: float) -> Number:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not low <= number <= high or (kind is int and not number.is_integer()):
        raise ValueError(f"it must be a {'whole ' if kind is int else ''}number from {low:.12g} to {high:.12g}")
    return kind(number)

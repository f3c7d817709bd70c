"""Lists of numbers as the text of a `Field`: "3, 1, 1" for weights, and "90, 200:-30" for places."""

import math
from collections.abc import Sequence

from engine.directions.places import Place

_LONGEST = 50


def read_weights(text: str) -> tuple[float, ...]:
    weights = tuple(read_number(item) for item in _items(text))
    if min(weights, default=1) <= 0:
        raise ValueError("weights must be above 0")
    return weights


def write_numbers(numbers: Sequence[float]) -> str:
    return ",".join(f"{number:g}" for number in numbers)


def read_places(text: str) -> tuple[Place, ...]:
    halves = (item.partition(":") for item in _items(text))
    return tuple((read_number(longitude), read_number(latitude or "0")) for longitude, _, latitude in halves)


def write_places(places: Sequence[Place]) -> str:
    return ",".join(f"{longitude:g}:{latitude:g}".removesuffix(":0") for longitude, latitude in places)


def _items(text: str) -> list[str]:
    items = text.replace(",", " ").split()
    if len(items) > _LONGEST:
        raise ValueError(f"it may list {_LONGEST} at most")
    return items


def read_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) <= 1e6:
        raise ValueError("it must list numbers up to a million, with commas between them")
    return number

"""A cloud's pose and drawing as the text of a URL."""

from app.ui.lists import read_number
from engine.explore.scene import MOST_DRAWN, REACH, Drawing, Pose


def read_pose(text: str) -> Pose:
    numbers = [read_number(item) for item in text.replace(",", " ").split()]
    if len(numbers) != 3 or max(map(abs, numbers[:2])) > REACH:
        raise ValueError(f"it must be three numbers, the first two from −{REACH:g} to {REACH:g}")
    return numbers[0], numbers[1], numbers[2]


def read_drawing(text: str) -> Drawing:
    halves = [item.partition(":") for item in text.split(",")]
    dots = tuple((read_number(right), read_number(up or "0")) for right, _, up in halves)
    if len(dots) > MOST_DRAWN or max(abs(number) for dot in dots for number in dot) > REACH:
        raise ValueError(f"it may list {MOST_DRAWN} points, from −{REACH:g} to {REACH:g}")
    return dots

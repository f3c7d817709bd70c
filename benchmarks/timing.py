"""Timing contenders side by side, and printing what was found."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence


def timed(act: Callable[[], object]) -> float:
    begun = time.perf_counter()
    act()
    return time.perf_counter() - begun


def race(
    contenders: Mapping[str, Callable[[], object]], rounds: int = 5, seconds: float = 0.15
) -> dict[str, list[float]]:
    """Seconds per call in each round. Contenders take turns, so that a slow spell of the machine hits them all."""
    for call in contenders.values():
        call()
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, call in contenders.items():
            time.sleep(0.15)  # BLAS and OpenMP threads spin after their work, and would slow the next contender.
            calls: list[float] = []
            while sum(calls) < seconds:
                calls.append(timed(call))
            times[name].append(statistics.median(calls))
    return times


def duration(times: Sequence[float]) -> str:
    """The median time, in the unit that suits it."""
    seconds = statistics.median(times)
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def ratio(numerators: Sequence[float], denominators: Sequence[float]) -> str:
    """The median ratio over the rounds, with its range."""
    ratios = [above / below for above, below in zip(numerators, denominators, strict=True)]
    digits = 0 if min(ratios) >= 20 else 1 if min(ratios) >= 2 else 2
    return f"{statistics.median(ratios):.{digits}f}× ({min(ratios):.{digits}f}–{max(ratios):.{digits}f})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, printed row by row as the rows are measured."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)

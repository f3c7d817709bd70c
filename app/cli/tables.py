"""A table on the terminal, in Markdown."""

from collections.abc import Sequence

from rich import box, console, table

_WIDEST = 250  # a table keeps its columns whole, however narrow the terminal


def print_table(header: Sequence[str], *lines: Sequence[str]) -> None:
    drawn = table.Table(*header, box=box.MARKDOWN)
    for line in lines:
        drawn.add_row(*line)
    console.Console(width=_WIDEST, markup=False, emoji=False).print(drawn)

"""The options that say how to read a user's file, written once for every command that reads one."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from engine.readers.selection import Selection


def _option(flag: str, meaning: str) -> Any:
    return typer.Option(flag, help=meaning, rich_help_panel="Reading your files")


OPTIONS: dict[str, Any] = {
    "columns": Annotated[list[str] | None, _option("--column", "Use this column; repeat it for each one.")],
    "ignore": Annotated[list[str] | None, _option("--ignore", "Leave this column out; repeat it for each one.")],
    "label": Annotated[str | None, _option("--label", "The column of classes, which is no coordinate.")],
    "weight": Annotated[str | None, _option("--weight", "The column of weights, which is no coordinate.")],
    "sheet": Annotated[str | None, _option("--sheet", "The sheet of a workbook, or the array of an .npz.")],
    "header_row": Annotated[int | None, _option("--header-row", "The row of the column names; 0 if there is none.")],
    "decimal": Annotated[str | None, _option("--decimal", "The decimal mark: . or ,")],
    "image_size": Annotated[int | None, _option("--image-size", "Bring images to this side: 8, 28 or 64.")],
}


def takes_selection(command: Callable[..., None]) -> Callable[..., None]:
    """Shows a command's `selection` parameter as one option for each of its fields."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        selection = Selection(**{field: arguments.pop(field) for field in OPTIONS})
        command(**arguments, selection=selection)

    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "selection"]
    added = [
        inspect.Parameter(field, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for field, annotation in OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *added]}
    return with_options

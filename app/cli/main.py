"""The entry point: gathers the commands, and reports a user's mistake on one line."""

import atexit
import gc
import importlib
import pkgutil
import sys
from importlib import metadata
from typing import Annotated

import typer

from app.cli import commands
from engine.errors import explain

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"SliceScope {metadata.version('slicescope')}")
        raise typer.Exit


@cli.callback()
def slicescope(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Sliced fused Gromov-Wasserstein discrepancies, their autoencoders, and PAC-Bayes bounds."""


for name in (found.name for found in pkgutil.iter_modules(commands.__path__)):
    module = importlib.import_module(f"{commands.__name__}.{name}")
    cli.command(name.rstrip("_"))(getattr(module, name))


def main() -> None:
    atexit.register(gc.freeze)  # spares the exit a walk over all of PyTorch's objects
    try:
        sys.exit(cli(sys.argv[1:] or ["--help"], standalone_mode=False))
    except typer.TyperException as error:
        _fail(" ".join(error.format_message().split()), status=2)
    except (ValueError, OSError) as error:
        _fail(explain(error), status=1)


def _fail(cause: str, status: int) -> None:
    print(f"slicescope: {cause}", file=sys.stderr)
    sys.exit(status)

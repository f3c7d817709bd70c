"""slicescope export"""

from pathlib import Path
from typing import Annotated, Literal

import typer


def export(
    run: Annotated[Path, typer.Argument(help="The run's folder.")],
    out: Annotated[Path, typer.Option(help="A .zip for the run, .html for a report, or .png, .csv or .npy.")],
    what: Annotated[Literal["codes", "reconstructions"] | None, typer.Option(help="For .png, .csv and .npy.")] = None,
    rows: Annotated[
        Literal["all", "validation"], typer.Option(help="All in the data's order, or the examples that the run keeps.")
    ] = "all",
    with_data: Annotated[bool, typer.Option("--with-data", help="Put the run's copy of your data in the zip.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write a run as a zip or a report, or its codes or reconstructions. For samples there is `sample`."""
    from engine.export import files, values

    suffix = out.suffix.lower()
    if with_data and suffix != ".zip":
        raise ValueError("--with-data is for a .zip")
    if what is None and suffix not in (".zip", ".html"):
        raise ValueError("write a .zip or an .html, or else say --what codes or --what reconstructions")
    (values if what else files).check_destination(out, force)

    if what:
        from engine.export.results import results
        from engine.runs import load_run

        found = results(load_run(run), what, rows)
        values.write_values(out, found.array, found.columns, force)
    elif suffix == ".zip":
        from engine.export.archive import pack_run

        with files.new_file(out, force) as file:
            pack_run(run, file, with_data)
    else:
        from app.report import html_report

        with files.new_file(out, force) as file:
            file.write(html_report(run).encode())
    print(f"Wrote {out}.")

"""slicescope train"""

import inspect
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin

import typer

from app.cli.reading import takes_selection
from engine.config import RunConfig
from engine.defaults import with_preset
from engine.readers.selection import Selection


def _takes_settings(command: Any) -> Any:
    """Shows a command's `**settings` as one option for each field of the config."""
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "settings"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                field.annotation | None,  # type: ignore[operator]
                typer.Option(
                    help=field.description,
                    metavar="<str>" if get_origin(field.annotation) is Literal else None,
                    rich_help_panel="Settings (those left out are tuned for the model and the data)",
                ),
            ],
        )
        for name, field in RunConfig.model_fields.items()
        if name != "selection"
    ]
    command.__signature__ = inspect.Signature([*own, *added])
    return command


@takes_selection
@_takes_settings
def train(
    *,
    out: Annotated[Path | None, typer.Option(help="A new or empty folder. Default: a new one among your runs.")] = None,
    name: Annotated[str | None, typer.Option(help="What the app calls the run.")] = None,
    preset: Annotated[str | None, typer.Option(help="sharp: our best model of MNIST. Settings override it.")] = None,
    selection: Selection,
    **settings: Any,
) -> None:
    """Train an autoencoder into a run folder."""
    from engine.data.catalogue import DATASETS
    from engine.runs.folders import check_vacant, fresh_folder, own_runs

    typed = {key: value for key, value in settings.items() if value is not None}
    given = {"data": RunConfig().data} | (typed if preset is None else with_preset(preset, typed))
    folder = out or fresh_folder(own_runs())
    check_vacant(folder)
    # Mistakes in the settings are refused before the slow work. Any network suits the images assumed here.
    draft = RunConfig.for_shape(DATASETS["digits"].shape, **given)

    from app.cli.training import download_bar, train_in_view
    from engine.data.loading import load_dataset
    from engine.runs import create_run
    from engine.training.device import choose_device, warm_up

    choose_device(draft.device)
    warm_up()
    with download_bar() as progress:
        dataset = load_dataset(draft.data, selection, draft.data_seed, progress)
    config = RunConfig.for_shape(dataset.spec.shape, **given, selection=selection)
    config.check_used(*typed)
    create_run(folder, config, name, dataset)
    sizes = dataset.spec.sizes
    print(*dataset.spec.notes, sep="\n", end="\n" * bool(dataset.spec.notes))
    print(f"{sizes.train:,} examples train, {sizes.validation:,} validate, and {sizes.held_out:,} are held out.")
    print(f"Run: {folder}", flush=True)
    train_in_view(folder, dataset=dataset)

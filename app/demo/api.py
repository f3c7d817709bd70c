"""The HTTP API: each function is the endpoint of its name, and answers with JSON. docs/api.md describes them."""

from typing import Annotated, Any, Literal

import gradio as gr
import numpy as np
import torch
from pydantic import Field

from app.demo.asking import Components, Kappa, Seed, answering, compare_uploads, run_folder, workspace
from engine import bounds as engine_bounds
from engine.bounds import Report, wording
from engine.bounds.stored import latest_record
from engine.comparison.settings import Settings
from engine.directions.scatter import scatter_directions
from engine.readers.limits import Limit
from engine.readers.names import numbered
from engine.readers.pairs import match
from engine.readers.reading import Reading
from engine.readers.selection import Selection
from engine.runs import Run

# Gradio walks over every number of an answer, and meanwhile the server does nothing else.
ANSWER = Limit(250_000, "numbers in one answer")
_DEFAULT = Settings()

Json = dict[str, Any]
Count = Annotated[int, Field(ge=1)]


@answering
def runs(request: gr.Request) -> list[Json]:
    """The runs that you can see: your own, the published ones, and the gallery's."""
    own = workspace(request)
    return [
        {
            "id": name,
            "name": run.name,
            "own": own.can_change(run.folder),
            "state": run.status.state,
            "step": run.status.step,
            "shape": run.record.data.shape,
            "config": run.record.without_source().config.model_dump(mode="json"),
        }
        for name, run in own.runs().items()
        if run.record and run.status
    ]


@answering
def directions(
    request: gr.Request,
    kappa: Kappa = 5.0,
    components: Components = 1,
    dimension: Literal[2, 3] = 3,
    n: Count = 200,
    seed: Seed = 0,
) -> Json:
    """Directions from a mixture of von Mises-Fisher, and from one of power spherical."""
    ANSWER.check(2 * n * dimension)
    scatter = scatter_directions(dimension, kappa, components, n_samples=n, seed=seed)
    families = {
        name: {"mean_cosine": family.mean_cosine, "samples": family.samples.tolist()}
        for name, family in scatter.families.items()
    }
    return {"locations": scatter.locations.tolist(), **families}


@answering
def compare(
    request: gr.Request,
    x: list[list[float]],
    y: list[list[float]],
    beta: float = _DEFAULT.beta,
    kappa: float = _DEFAULT.kappa,
    components: int = _DEFAULT.components,
    rescale: bool = _DEFAULT.rescale,
    seed: int = _DEFAULT.seed,
) -> Json:
    """The six discrepancies between two clouds, given as lists of rows."""
    settings = Settings(beta=beta, kappa=kappa, components=components, rescale=rescale, seed=seed)
    return workspace(request).compare(match(_cloud("x", x), _cloud("y", y)), settings).as_json()


@answering
def compare_files(
    request: gr.Request,
    first: gr.FileData,
    second: gr.FileData,
    beta: float = _DEFAULT.beta,
    kappa: float = _DEFAULT.kappa,
    components: int = _DEFAULT.components,
    rescale: bool = _DEFAULT.rescale,
    seed: int = _DEFAULT.seed,
    selection: Json | None = None,
) -> Json:
    """The same, between two tables, arrays or zips of images."""
    settings = Settings(beta=beta, kappa=kappa, components=components, rescale=rescale, seed=seed)
    comparison, notes = compare_uploads(request, first.path, second.path, settings, Selection(**selection or {}))
    return {**comparison.as_json(), "notes": notes}


@answering
def sample(request: gr.Request, run: str = "digits-s-drae", n: Count = 16, seed: Seed = 0) -> Json:
    """New examples from a run, in its data's own units."""
    model = _model(request, run, n)
    return {"columns": model.data.columns, "samples": model.sample(n, torch.Generator().manual_seed(seed)).tolist()}


@answering
def reconstruct(request: gr.Request, run: str, x: list[Any]) -> Json:
    """The codes of some examples, and what a run makes of those codes."""
    model = _model(request, run, len(x))
    codes = model.encode(_array("x", x))
    return {"codes": codes.tolist(), "reconstructions": model.decode(codes).tolist()}


@answering
def bounds(request: gr.Request, run: str = "circle-vae", delta: float = 0.05) -> Json:
    """A run's guarantee, or its preview while it trains."""
    return wording.as_json(Report(latest_record(run_folder(request, run)), engine_bounds.Settings(delta=delta)))


ENDPOINTS = (runs, directions, compare, compare_files, sample, reconstruct, bounds)


def _model(request: gr.Request, run: str, rows: int) -> Run:
    model = workspace(request).load(run_folder(request, run))
    ANSWER.check(rows * (model.data.features + model.config.latent_size))
    return model


def _array(name: str, rows: list[Any]) -> np.ndarray:
    try:
        values = np.array(rows, dtype=np.float64)
    except (ValueError, TypeError, OverflowError):
        values = np.empty(0)
    if values.ndim < 2 or not values.size:
        raise ValueError(f"{name} must be a list of rows of numbers, all of one size")
    return values


def _cloud(name: str, rows: list[list[float]]) -> Reading:
    values = _array(name, rows)
    return Reading(name, values, tuple(numbered(values.shape[1])))

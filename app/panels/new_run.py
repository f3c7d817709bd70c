"""The Train page before there is a run: the data, what is going to happen to it, and the form."""

import math
from typing import Any

import streamlit as st
from cachetools.func import lru_cache
from streamlit.delta_generator import DeltaGenerator

from app.figures import style
from app.figures.values import Group
from app.panels.hosting import terms
from app.panels.moment import values_chart
from app.panels.run_form import DATA, MODEL, OWN_DATA, SETTINGS, forget_tuning, form_like, settings_form
from app.panels.training_data import upload_panel
from app.panels.transport import attempt
from app.ui import panel, plain, presenting, recipe
from app.ui.address import address
from app.ui.messages import show_error
from app.ui.runs import open_run
from app.workspace import Workspace
from engine.config import RunConfig
from engine.data.catalogue import DATASETS
from engine.data.download import download, is_downloaded
from engine.data.loading import load_dataset
from engine.defaults import PRESETS
from engine.models.table import MODELS
from engine.runs.run import as_stored

FORM = (MODEL.key, DATA.key, *SETTINGS)
_PRIORS = {
    "standard": "a fixed cloud, N(0, I)",
    "mixture": "a mixture of {} Gaussians, which learns too",
    "vamp": "a mixture of {} Gaussians, the codes of inputs that are learned too",
}


def show(workspace: Workspace, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    forget_tuning()
    with side:
        buttons = st.container(horizontal=True)
        terms(workspace)
        panel(MODEL, DATA)
    source: dict[str, Any] = {"data": DATA.value}
    upload = None
    if DATA.value == OWN_DATA:
        with picture:
            if (upload := upload_panel(workspace)) is None:
                return
        source = upload.settings
    with side:
        config = settings_form(upload.shape if upload else DATASETS[DATA.value].shape, **source)

    play = buttons.button("Play", type="primary", icon=":material/play_arrow:", width="stretch", key="start")
    step = buttons.button("Step", icon=":material/skip_next:", help="Begin with a single step.", key="start-step")
    with picture:
        starting = (play or step) and (upload is not None or _fetch(config.data))
    if starting:
        dataset = upload.for_run(config.data_seed) if upload else _load(config.data, seed=config.data_seed)
        with attempt():
            folder = workspace.create(config, dataset=dataset, upload=upload.file if upload else None)
            open_run(folder, resets=FORM)
            (workspace.play if play else workspace.step)(folder)
        st.rerun()
    if not upload:
        left, right = picture.columns([4, 5] if presenting() else [6, 5], gap="large")
        with left:
            _data(config)
        with right:
            _plan(config)


_load = lru_cache(maxsize=3)(load_dataset)


def _is_here(name: str) -> bool:
    return DATASETS[name].offline or is_downloaded(name)


def _fetch(name: str) -> bool:
    """Whether the data is here now. A failure is shown where the progress was, and the rest of the page stays."""
    if _is_here(name):
        return True
    place = st.empty()

    def show_progress(file: str, done: int, size: int | None) -> None:
        place.progress(min(1.0, done / (size or math.inf)), f"Downloading {plain(file)}")

    try:
        place.progress(0.0, "Downloading…")
        download(name, show_progress)
    except ValueError as error:
        with place:
            show_error(error)
        return False
    return True


def _data(config: RunConfig) -> None:
    entry = DATASETS[config.data]
    if not _is_here(config.data):
        st.info(f"{entry.description} It is fetched once, when you press Play or look at it.")
        if st.button("Download and look", icon=":material/download:") and _fetch(config.data):
            st.rerun()
        return
    dataset = _load(config.data, seed=config.data_seed)
    count = 64 if dataset.spec.is_images else 1000
    rows = f"result.train[:{count}]"
    values_chart(
        "data",
        dataset.spec,
        [Group("data", as_stored(dataset.spec, dataset.train[:count]), style.DATA)],
        title=f"The data: {entry.label}",
        caption=f"{entry.description} {dataset.spec.credit}".strip().removesuffix(".") + ".",
        code=recipe(
            load_dataset,
            f"(255 * {rows}).round()" if dataset.spec.is_images else rows,
            data=config.data,
            seed=config.data_seed,
        ),
    )


def _plan(config: RunConfig) -> None:
    row, features = MODELS[config.model], math.prod(DATASETS[config.data].shape)
    refit = f" At the end, {config.refit_components} Gaussians fitted to the codes replace it (not in the papers)."
    code = "a small Gaussian cloud of codes" if row.encoder == "gaussian" else "a code"
    st.markdown(
        f"**What {row.label} is going to learn**\n\n"
        f"1. **Encode.** A network turns each example $x$, of {features} numbers, into {code} $z$ of "
        f"{config.latent_size}.\n"
        "2. **Decode.** A second network $g$ tries to rebuild $x$ from $z$ alone.\n"
        f"3. **Match the prior.** The regulariser, {row.term.label}, pulls the codes towards the prior: "
        f"{_PRIORS[row.prior].format(config.prior_components)}.{refit if config.refit_components else ''}\n"
        "4. **Generate.** Once the two overlap, any point of the prior decodes to a new example.\n\n"
        f"Each of {config.steps:,} steps takes {config.batch_size} examples and lowers"
    )
    st.container(key="formula-loss").latex(_loss_formula(config))
    if presenting():
        return
    st.markdown("Press **Play** to watch. You can pause, go step by step, and move the sliders while it learns.")
    hint = "Fills the form with our best model of MNIST. It departs from the papers, and takes minutes on a CPU."
    if st.button("Use the sharp MNIST preset", icon=":material/auto_awesome:", help=hint, key="preset"):
        address().update(dict.fromkeys(SETTINGS) | form_like(RunConfig(**PRESETS["sharp"])))
        st.rerun()


def _loss_formula(config: RunConfig) -> str:
    """The loss in LaTeX, with the run's values put in."""
    symbols = {"kappa": r"\kappa", "beta": r"\beta", "n_components": "k"}
    given = r",\,".join(f"{symbol}={getattr(config, name):g}" for name, symbol in symbols.items() if config.uses(name))
    term = MODELS[config.model].term.label.split(",")[0]
    l1 = rf" + {config.l1_weight:g} \cdot \|x - g(z)\|_1" if config.l1_weight else ""
    return (
        rf"\underbrace{{\|x - g(z)\|{'^2' if config.loss == 'squared' else ''}}}_{{\text{{reconstruction}}}}{l1}"
        rf" + {config.reg_weight:g} \cdot \underbrace{{\text{{{term}}}_{{{given}}}}}_{{\text{{codes against prior}}}}"
    )

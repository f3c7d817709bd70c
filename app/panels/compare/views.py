"""The views of the Compare page. Each draws its controls beside its picture."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.figures.compare import curves, rows
from app.figures.values import values_table
from app.panels.compare.source import Source
from app.ui import Choice, Toggle, chart, panel, plain
from engine.sweeps.measures import MEASURES
from engine.sweeps.table import KNOBS, Table

TOGETHER = Toggle("together", "Allow for many comparisons", help="Widens the intervals, to hold all at once.")
_LINE_PIXELS, _FRAME_PIXELS = 36, 110
_FILLING = range(9, 21)  # so many lines suit the window's height
_ABOUT_KNOBS = {
    "kappa": "Small κ is SFG, and large κ is max-SFG.",
    "beta": "β = 0 is Wasserstein alone.",
    "n_components": "Each component climbs on its own.",
}


def table(source: Source, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    found, measure = source.table, _measure(source.table)
    with side:
        panel(measure)
        st.caption(plain(" ".join(found.notes())))
    with picture:
        chart(
            "table",
            rows.table_figure(found, measure.value),
            caption="Small dots are single seeds. Models whose bars overlap may change places on other seeds.",
            code=source.code(f"[interval.mean for interval in table.means({measure.value!r}).values()]"),
            data=lambda: pd.DataFrame(found.records()),
            height=_height(len(found.rows)),
        )


def differences(source: Source, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    found, measure = source.table, _measure(source.table)
    labels = {found.rows[label].key: label for label in found.means(measure.value)}
    drae = next((key for key, label in labels.items() if found.rows[label].config.model == "drae"), "")
    baseline = Choice("baseline", "Against", labels, drae, menu=True)
    with side:
        panel(measure, baseline, TOGETHER)
    arguments = measure.value, labels[baseline.value], TOGETHER.value
    with picture:
        if not (gaps := found.differences(*arguments)):
            st.info("A difference needs two rows that share a seed. Add a run, or choose another sweep.")
            return
        chart(
            "differences",
            rows.difference_figure(found, gaps, *arguments[:2]),
            caption="A bar that crosses zero settles nothing. "
            + ("All the bars hold together, at 95%." if TOGETHER.value else "One 95% bar in twenty misses by chance."),
            code=source.code(f"[interval.mean for interval in table.differences{arguments!r}.values()]"),
            data=lambda: pd.DataFrame([{"series": label, **vars(gap)} for label, gap in gaps.items()]),
            height=_height(len(gaps)),
        )


def samples(source: Source, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    found = source.table
    groups = rows.sample_groups(found)
    with side:
        st.caption(plain(found.results.data.credit and f"Real data: {found.results.data.credit}."))
    with picture:
        if len(groups) < 2:
            st.info("This sweep has kept no samples: its samples.npz is missing.")
            return
        chart(
            "samples",
            rows.samples_figure(found),
            caption="The first samples of one run in each row, not picked. The prior's components take turns.",
            code=source.code(f"[values[:{len(groups[0].values)}] for values in table.samples().values()]"),
            data=lambda: values_table(found.results.data, groups),
            height=None if len(groups) < _FILLING.stop else 45 * len(groups),
        )


def time(source: Source, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    found, measure = source.table, _measure(source.table, without="cpu_seconds")
    moments = {"end": "At the end"} | ({"during": "While training"} if found.curves() else {})
    moment = Choice("when", "Quality", moments)
    with side:
        panel(*[moment] * (len(moments) > 1), *[measure] * (moment.value == "end"), key="time")
    with picture:
        if len(moments) > 1 and moment.value == "during":
            chart(
                "progress",
                curves.progress_figure(found),
                caption="Means over the seeds. It takes fewer samples than the table, so the distance reads higher.",
                code=source.code("list(table.curves().values())"),
            )
            return
        chart(
            "cost",
            curves.cost_figure(found, measure.value),
            caption="Further left is quicker. Only the learning steps count, and a busy machine blurs the times.",
            code=source.code(f"[interval.mean for interval in table.means({measure.value!r}).values()]"),
        )


def settings(source: Source, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    found, measure = source.table, _measure(source.table)
    varied = [setting for setting in KNOBS if found.against(setting, measure.value)]
    with side:
        panel(measure)
        st.caption(plain(" ".join(["Bars are 95% intervals over the seeds.", *found.notes()[1:]])))
    with picture:
        if not varied:
            st.info("No two of these rows differ in κ, β or the mixture size alone. The gallery has a sweep over all.")
            return
        for setting, column in zip(varied, st.columns(len(varied)), strict=True):
            with column:
                series = f"table.against({setting!r}, {measure.value!r}).values()"
                chart(
                    setting,
                    curves.setting_figure(found, setting, measure.value),
                    caption=_ABOUT_KNOBS[setting],
                    code=source.code(f"[interval.mean for series in {series} for interval in series.means.values()]"),
                )


def tuning(source: Source, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    with picture:
        if not was_tuned(source.table):
            st.info("These runs kept the weights that they were given. A sweep tunes them if its file has [tuning].")
            return
        chart(
            "tuning",
            curves.tuning_figure(source.table),
            caption="Each regulariser has its own scale, so one weight for all would be unfair. The choice is ringed.",
            code=source.code("[trial.distance for entry in table.rows.values() for trial in entry.trials]"),
        )


def has_figures(found: Table) -> bool:
    return bool(found.measures)


def varies_a_setting(found: Table) -> bool:
    return any(found.against(setting, measure) for measure in found.measures[:1] for setting in KNOBS)


def was_tuned(found: Table) -> bool:
    return any(entry.trials for entry in found.results.entries)


def _measure(found: Table, without: str = "") -> Choice:
    options = {name: MEASURES[name].label for name in found.measures if name != without}
    meanings = "; ".join(f"{MEASURES[name].label}: {MEASURES[name].meaning}" for name in options)
    return Choice("measure", "Measure", options, menu=True, help=meanings)


def _height(lines: int) -> int | None:
    return None if lines in _FILLING else _FRAME_PIXELS + _LINE_PIXELS * max(lines, 3)

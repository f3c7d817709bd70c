"""Reading results: rows with intervals, differences between rows, and a figure against a setting or against time."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from engine.config import SYMBOLS, RunConfig
from engine.models.table import MODELS
from engine.sweeps.intervals import Interval, as_column, mean_interval, paired_interval
from engine.sweeps.measures import MEASURES, PUBLISHED
from engine.sweeps.results import REAL, Entry, Results, read_results, read_samples
from engine.sweeps.tuning import is_at_edge

KNOBS = ("kappa", "beta", "n_components")
# These change what is kept of a run, or where it is computed, and not what it learns.
INCIDENTAL = {"seed", "data", "device", "threads", "snapshots", "guarantee"}
REAL_LABEL = "real data"
_MOST_NAMED = 2


class Series(NamedTuple):
    model: str
    means: dict[float, Interval]  # by the value of a setting, in order


@dataclass(frozen=True)
class Table:
    results: Results
    kept: dict[str, np.ndarray]

    @classmethod
    def read(cls, folder: Path | str) -> Self:
        """Of a sweep's folder, finished or not."""
        return cls(read_results(Path(folder)), read_samples(Path(folder)))

    @cached_property
    def rows(self) -> dict[str, Entry]:
        """By label: the model, and the settings in which it differs from others of that model."""
        rows, seen = {}, Counter[str]()
        for entry in self.results.entries:
            label = self._label(entry, self.results.entries)
            seen[label] += 1
            rows[label if seen[label] == 1 else f"{label} ({seen[label]})"] = entry
        return rows

    @property
    def measures(self) -> list[str]:
        """Those that some run has, the distance first."""
        return [name for name in MEASURES if any(entry.by_seed(name) for entry in self.results.entries)]

    def means(self, figure: str) -> dict[str, Interval]:
        found = {label: mean_interval(entry.by_seed(figure).values()) for label, entry in self.rows.items()}
        return {label: interval for label, interval in found.items() if interval}

    def differences(self, measure: str, baseline: str, together: bool = False) -> dict[str, Interval]:
        """Each row less the baseline, over the seeds that they share. `together`, all intervals hold at once."""
        base = self.rows[baseline].by_seed(measure)
        others = {label: entry.by_seed(measure) for label, entry in self.rows.items() if label != baseline}
        others = {label: values for label, values in others.items() if values.keys() & base.keys()}
        found = {label: paired_interval(v, base, len(others) if together else 1) for label, v in others.items()}
        return {label: interval for label, interval in found.items() if interval}

    def against(self, setting: str, measure: str) -> dict[str, Series]:
        """For each set of rows that differ in this setting alone, the measure at each of its values."""
        groups: dict[Any, list[Entry]] = defaultdict(list)
        for entry in self.results.entries:
            if entry.config.uses(setting) and entry.by_seed(measure):
                groups[tuple(self._settings(entry.config, setting).items())].append(entry)
        varied = [group for group in groups.values() if len({getattr(e.config, setting) for e in group}) > 1]
        leaders = [group[0].model_copy(update={"name": ""}) for group in varied]
        return {
            self._label(leader, leaders, setting): _series(group, setting, measure)
            for leader, group in zip(leaders, varied, strict=True)
        }

    def curves(self) -> dict[str, np.ndarray]:
        """Rows of CPU seconds and the running Fréchet distance, each the mean over the seeds, from step 1 on."""
        found = {}
        for label, entry in self.rows.items():
            if curves := [outcome.curve for outcome in entry.outcomes if outcome.curve]:
                # A run that was paused, or kept other snapshots, has other moments.
                alike = [curve for curve in curves if len(curve) == len(curves[0])]
                found[label] = np.mean(alike, axis=0)[1:]
        return found

    def samples(self) -> dict[str, np.ndarray]:
        """Real examples first."""
        keys = {REAL_LABEL: REAL} | {label: entry.key for label, entry in self.rows.items()}
        return {label: self.kept[key] for label, key in keys.items() if key in self.kept}

    def cells(self) -> list[list[str]]:
        """The whole table in words, its header first."""
        means = {name: as_column(self.means(name)) for name in self.measures}
        header = ["Model", *(MEASURES[name].label for name in means), "Weight", "Seeds", "Paper: MNIST FID / error"]
        lines = [header]
        for label, entry in self.rows.items():
            diverged = sum(not outcome.figures for outcome in entry.outcomes)
            seeds = f"{len(entry.outcomes) - diverged}" + f" (+{diverged} diverged)" * bool(diverged)
            figures = (column.get(label, "–") for column in means.values())
            published = str(PUBLISHED.get(entry.config.model, "–"))
            lines.append([label, *figures, f"{entry.chosen.reg_weight:g}", seeds, published])
        return lines

    def records(self) -> list[dict[str, Any]]:
        """One for each run, for a spreadsheet or a data frame."""
        return [
            {"row": label, "model": entry.config.model, "reg_weight": entry.chosen.reg_weight, "seed": outcome.seed}
            | outcome.figures
            for label, entry in self.rows.items()
            for outcome in entry.outcomes
        ]

    def notes(self) -> list[str]:
        """What the figures were measured on, and what to beware of."""
        results = self.results
        notes = ["± is a 95% interval over the seeds; the paper's FID is on another scale than any figure here."]
        if floors := self.means("floor"):
            floor, examples = (next(iter(column.values())).mean for column in (floors, self.means("real_samples")))
            name = MEASURES[self.measures[0]].label
            notes.append(
                f"Against {examples:,.0f} held-out examples, training data has a {name} distance of {floor:.3g}."
            )
        if results.tuning:
            notes.append(f"Each weight is the best of {results.tuning.tries} on validation data.")
            tuned = {label: e.trials for label, e in self.rows.items() if len(e.trials) == results.tuning.tries}
            if edges := [label for label, trials in tuned.items() if is_at_edge(trials)]:
                notes.append(f"It is at the edge of those tried for {'; '.join(edges)}.")
        return notes

    def _settings(self, config: RunConfig, *left_out: str) -> dict[str, Any]:
        """A tuned weight follows from the other settings, so it tells no rows apart."""
        ignored = {*INCIDENTAL, *left_out, *(["reg_weight"] if self.results.tuning else [])}
        return {name: value for name, value in config if name not in ignored and config.uses(name)}

    def _label(self, entry: Entry, among: list[Entry], *left_out: str) -> str:
        own = self._settings(entry.config, *left_out)
        kin = [other.config for other in among if other.config.model == entry.config.model]
        differing = [name for name, value in own.items() if any(getattr(other, name) != value for other in kin)]
        if entry.name and (len(differing) > _MOST_NAMED or (len(kin) > 1 and not differing)):
            return entry.name
        return ", ".join([MODELS[entry.config.model].label, *(_setting(name, own[name]) for name in differing)])


def _series(entries: list[Entry], setting: str, measure: str) -> Series:
    found = {getattr(entry.config, setting): mean_interval(entry.by_seed(measure).values()) for entry in entries}
    return Series(entries[0].config.model, {value: mean for value in sorted(found) if (mean := found[value])})


def _setting(name: str, value: object) -> str:
    return f"{SYMBOLS.get(name, name)} = {f'{value:g}' if isinstance(value, float) else value}"

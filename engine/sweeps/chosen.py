"""A table of runs that were made one by one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from engine.config import RunConfig
from engine.gallery import GALLERY
from engine.runs import files, load_run
from engine.runs.control import read_changes
from engine.runs.record import RunRecord, read_record
from engine.runs.status import read_status
from engine.sweeps.outcomes import last_samples, measure_outcome, real_examples
from engine.sweeps.results import REAL, Entry, Outcome, Results
from engine.sweeps.table import INCIDENTAL, Table

OUTCOME = "outcome.json"  # in a run of the gallery, whose data may not be at hand
MOST_RUNS = 60


def outcome_of(folder: Path) -> Outcome:
    if folder.parent != GALLERY:
        return measure_outcome(load_run(folder))
    with files.reading(folder / OUTCOME) as path:
        return Outcome.model_validate_json(path.read_bytes())


def share_data(a: RunRecord, b: RunRecord) -> bool:
    """Whether two runs have the same held-out examples."""
    return (a.data, a.config.data_seed) == (b.data, b.config.data_seed)


def compare_runs(folders: Sequence[Path], measure: Callable[[Path], Outcome] = outcome_of) -> Table:
    """Finished runs on the same data. Those that differ in their seed alone make one row.

    A run that was changed on its way stands alone, and so does one that repeats a seed: it is no new evidence.
    """
    if not 0 < len(folders) <= MOST_RUNS:
        raise ValueError(f"choose 1 to {MOST_RUNS} runs to compare, not {len(folders)}")
    records = {folder: read_record(folder) for folder in folders}
    first = records[folders[0]]
    for folder, record in records.items():
        if read_status(folder).state != "finished":
            raise ValueError(f"{record.name} has not finished, so its held-out data must wait")
        if not share_data(record, first):
            raise ValueError(
                f"{record.name} and {first.name} differ in their data or its split: compare like with like"
            )

    entries: list[Entry] = []
    open_rows: dict[str, Entry] = {}
    samples = {REAL: real_examples(folders[0])}
    for folder, record in records.items():
        kind = str(folder) if read_changes(folder) else _kind(record.config)
        entry = open_rows.get(kind)
        if entry is None or record.config.seed in {outcome.seed for outcome in entry.outcomes}:
            entry = Entry(config=record.config, name=record.name, run=folder.name)
            entries.append(entry)
            open_rows.setdefault(kind, entry)
            samples[entry.key] = last_samples(folder)
        entry.outcomes.append(measure(folder))
    return Table(Results(name="Chosen runs", data=first.data, planned=len(records), entries=entries), samples)


def _kind(config: RunConfig) -> str:
    return config.model_dump_json(exclude=INCIDENTAL)

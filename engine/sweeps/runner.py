"""Running a sweep on workers. All that it knows is in its folder, so it goes on where it stopped."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from engine.config import RunConfig
from engine.data.dataset import Dataset
from engine.data.download import Progress
from engine.data.loading import load_dataset
from engine.errors import explain
from engine.jobs.worker import LocalWorker, Worker
from engine.models.table import MODELS
from engine.runs import control, create_run, load_run
from engine.runs.status import Status, read_status
from engine.sweeps.outcomes import last_samples, measure_outcome, measure_trial, real_examples
from engine.sweeps.plan import Plan
from engine.sweeps.results import (
    REAL,
    RESULTS,
    Entry,
    Outcome,
    Results,
    keep_samples,
    read_results,
    run_folder,
    write_results,
)
from engine.sweeps.tuning import Trial

_TICK_SECONDS = 0.5


@dataclass(frozen=True)
class _Job:
    entry: Entry
    config: RunConfig
    folder: Path
    is_trial: bool

    @property
    def name(self) -> str:
        return f"{MODELS[self.config.model].label}, weight {self.config.reg_weight:g}, seed {self.config.seed}"


def load_data(plan: Plan, progress: Progress | None = None) -> Dataset:
    config = plan.first_config
    return load_dataset(config.data, config.selection, config.data_seed, progress)


def run_sweep(
    plan: Plan,
    dataset: Dataset,
    folder: Path,
    workers: int = 1,
    new_worker: Callable[[], Worker] = LocalWorker,
    on_progress: Callable[[Results, dict[str, Status]], None] = lambda results, training: None,
    interrupt: Callable[[], bool] = lambda: False,
) -> Results:
    """Trains and measures whatever the plan has and the folder lacks, until all is done or `interrupt` says so.

    A run that diverges is a result. Any other failure raises `ValueError`, and the next call takes that run up again.
    `on_progress` is given the results so far, and the runs in training by name.
    """
    folder = folder.absolute()
    with _holding(folder), ExitStack() as hired:
        results = _take_up(plan, dataset, folder)
        idle: list[Worker] = []
        busy: dict[Future[str], tuple[_Job, Worker]] = {}

        def start_jobs(unmeasured: list[_Job]) -> None:
            while len(busy) < workers and (
                job := _next_job(plan, results, folder, [*unmeasured, *(job for job, _ in busy.values())])
            ):
                if not idle:
                    idle.append(new_worker())
                    hired.callback(idle[0].close)
                if not job.folder.exists():
                    create_run(job.folder, job.config, job.name, dataset)
                control.play(job.folder)
                worker = idle.pop()
                busy[worker.train(job.folder)] = job, worker

        while results.done < results.planned and not interrupt():
            start_jobs([])
            on_progress(results, {job.name: read_status(job.folder) for job, _ in busy.values()})
            ended = {future: busy.pop(future) for future in wait(busy, _TICK_SECONDS, FIRST_COMPLETED).done}
            if interrupt():  # Ctrl-C reaches the workers too
                break
            idle += [worker for _, worker in ended.values()]
            start_jobs([job for job, _ in ended.values()])  # the workers need not wait while their runs are measured
            for future, (job, _) in ended.items():
                _record(job, future, dataset, folder)
                write_results(folder, results)
        on_progress(results, {})
    return results


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    if folder.exists() and not (folder / RESULTS).exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise ValueError(f"{folder} exists already: a sweep needs a new or empty folder, or the one that it began in")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".sweep.lock").acquire(timeout=0)
    except Timeout:
        raise ValueError(f"a sweep is running in {folder} right now") from None
    with lock:
        yield


def _take_up(plan: Plan, dataset: Dataset, folder: Path) -> Results:
    """A plan may gain seeds and grids. Anything else would drop what was found, or mix it with what does not match."""
    entries = [Entry(config=config) for config in plan.configs(dataset.spec.shape)]
    if (folder / RESULTS).exists():
        before = read_results(folder)
        begun = {entry.config: entry for entry in before.entries if entry.trials or entry.outcomes}
        seeds = {outcome.seed for entry in begun.values() for outcome in entry.outcomes}
        changes = {
            "data": before.data != dataset.spec,
            "tuning": begun and before.tuning != plan.tuning,
            "settings": begun.keys() - {entry.config for entry in entries},
            "seeds": seeds - set(plan.seeds),
        }
        if changed := [what for what, differs in changes.items() if differs]:
            raise ValueError(
                f"{folder} holds a sweep with other {' and '.join(changed)}: "
                "only seeds and grids may be added, so choose another folder"
            )
        entries = [begun.get(entry.config, entry) for entry in entries]
    planned = len(entries) * plan.runs_each
    results = Results(name=plan.name, data=dataset.spec, tuning=plan.tuning, planned=planned, entries=entries)
    write_results(folder, results)
    return results


def _next_job(plan: Plan, results: Results, folder: Path, begun: list[_Job]) -> _Job | None:
    """The entry that is furthest behind goes first, so that a sweep which is cut short is still even."""
    rows = [(entry, [job for job in begun if job.entry is entry]) for entry in results.entries]
    for entry, own in sorted(rows, key=lambda row: len(row[0].trials) + len(row[0].outcomes) + len(row[1])):
        if plan.tuning and len(entry.trials) < plan.tuning.tries:
            if not own:
                weight = plan.tuning.next_weight(entry.config.reg_weight, entry.trials)
                config = entry.config.replace(seed=plan.tuning.seed, reg_weight=weight, guarantee=False)
                return _Job(entry, config, run_folder(folder, config), is_trial=True)
            continue
        taken = {outcome.seed for outcome in entry.outcomes} | {job.config.seed for job in own}
        if seeds := [seed for seed in plan.seeds if seed not in taken]:
            config = entry.chosen.replace(seed=seeds[0])
            return _Job(entry, config, run_folder(folder, config), is_trial=False)
    return None


def _record(job: _Job, ended: Future[str], dataset: Dataset, folder: Path) -> None:
    try:
        ended.result()
    except OSError as error:
        raise ValueError(f"the run {job.name} was cut off: {explain(error)}") from error
    status = read_status(job.folder)
    if status.state != "finished" and not status.has_diverged:
        raise ValueError(f"the run {job.name} did not finish: {status.reason or f'it was {status.state}'}")
    run = None if status.has_diverged else load_run(job.folder)
    if job.is_trial:
        job.entry.trials.append(measure_trial(run, dataset) if run else Trial(reg_weight=job.config.reg_weight))
        return
    job.entry.outcomes.append(measure_outcome(run, dataset) if run else Outcome(seed=job.config.seed))
    job.entry.outcomes.sort(key=lambda outcome: outcome.seed)
    if run:
        keep_samples(folder, {job.entry.key: last_samples(job.folder), REAL: real_examples(job.folder)})

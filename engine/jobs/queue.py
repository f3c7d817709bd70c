"""The queue of runs that wait for a worker.

It takes its orders from the run folders, as a trainer does: a run that is paused, stopped or deleted leaves by itself.
"""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.errors import explain
from engine.jobs.worker import LocalWorker, Worker
from engine.runs.control import read_control
from engine.runs.files import write_atomically
from engine.runs.status import is_training, mark_failed, read_status

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_SPARE_AFTER_SECONDS = 5.0  # starting a spare worker at once would slow a run's first pictures
_URGENT = "urgent-"  # begins the name of such a run's ticket


@dataclass
class _Job:
    folder: Path
    ticket: Path

    @property
    def urgent(self) -> bool:
        return self.ticket.name.startswith(_URGENT)


@dataclass
class _Turn:
    job: _Job
    worker: Worker
    outcome: Future[str]
    started: float
    last_wanted: float


class RunQueue:
    """Trains up to `workers` runs at once, in the order given, while up to `places` more wait.

    Each run has a file in `tickets` until it is done, so the next queue goes on where this one was cut off. A run that
    has been paused for `pause_seconds` gives its worker to one that waits. With `warm`, an idle worker stands ready.
    """

    def __init__(
        self,
        tickets: Path,
        workers: int = 2,
        places: int = 20,
        pause_seconds: float = 10.0,
        warm: bool = True,
        new_worker: Callable[[], Worker] = LocalWorker,
    ) -> None:
        if workers < 1 or places < 0:
            raise ValueError(f"a queue needs at least 1 worker and 0 places, not {workers} and {places}")
        self._tickets, self._workers, self._places = tickets, workers, places
        self._pause_seconds, self._warm, self._new_worker = pause_seconds, warm, new_worker
        tickets.mkdir(parents=True, exist_ok=True)
        left = [_Job(Path(ticket.read_text("utf-8")), ticket) for ticket in tickets.glob("*.ticket")]
        self._waiting = sorted(left, key=lambda job: (not job.urgent, job.ticket))
        self._turns: list[_Turn] = []
        self._idle: list[Worker] = []
        self._lock = threading.RLock()
        self._wake = threading.Event()
        self._closed = False
        self._is_making_way = False
        threading.Thread(target=self._keep_tending, name="run queue", daemon=True).start()

    def submit(self, folder: Path, urgent: bool = False) -> None:
        """Finds the run a worker, unless it has one or is waiting for one. Refuses if every place is taken.

        An `urgent` run waits only behind other urgent ones, and only those can take its place.
        """
        with self._lock:
            if self._closed:
                raise ValueError("the server is shutting down")
            self._tend()
            if self.place(folder) is not None or is_training(folder):
                return
            ahead = sum(job.urgent or not urgent for job in self._waiting)
            if len(self._turns) + ahead >= self._workers + self._places:
                raise ValueError(f"the queue is full, with {ahead} waiting: try again when a run has ended")
            ticket = self._tickets / f"{_URGENT * urgent}{time.time_ns()}-{folder.name}.ticket"
            write_atomically(ticket, str(folder.absolute()))
            self._waiting.insert(ahead, _Job(folder.absolute(), ticket))
            self._tend()

    def place(self, folder: Path) -> int | None:
        """0 for a run that has a worker, 1 for the next in line, and so on. None for a run that is not here."""
        with self._lock:
            places = {job.folder: place for place, job in enumerate(self._waiting, start=1)}
            return (places | {turn.job.folder: 0 for turn in self._turns}).get(folder.absolute())

    def make_way(self) -> None:
        """From now on, runs on this machine take only the time that its other work leaves."""
        self._is_making_way = True

    def training(self) -> list[Path]:
        """The runs that have a worker."""
        with self._lock:
            return [turn.job.folder for turn in self._turns]

    def close(self) -> None:
        """Saves the runs and ends the workers. The tickets stay."""
        with self._lock:
            self._closed = True
            workers = [*self._idle, *(turn.worker for turn in self._turns)]
        self._wake.set()
        with ThreadPoolExecutor(self._workers) as pool:
            list(pool.map(lambda worker: worker.close(), workers))

    def _keep_tending(self) -> None:
        while True:
            with self._lock:
                if self._closed:
                    return
                try:
                    self._tend()
                except Exception:  # such as no memory for another process, or no answer from a cluster, which may pass
                    log.exception("The queue could not move on")
            self._wake.wait(_TICK_SECONDS)
            self._wake.clear()

    def _tend(self) -> None:
        for turn in [turn for turn in self._turns if turn.outcome.done()]:
            self._end(turn)
        self._idle = [worker for worker in self._idle if worker.alive]
        for job in list(self._waiting):
            if not _wants_training(job.folder):
                self._waiting.remove(job)
                job.ticket.unlink(missing_ok=True)
            # The last server's worker may still be saving it.
            elif len(self._turns) < self._workers and not is_training(job.folder):
                self._begin(job)
        self._release_paused()
        for turn in self._turns:
            if self._is_making_way and isinstance(turn.worker, LocalWorker):
                turn.worker.make_way()
        settled = all(time.monotonic() - turn.started > _SPARE_AFTER_SECONDS for turn in self._turns)
        if self._warm and settled and not self._idle and len(self._turns) < self._workers:
            self._idle.append(self._new_worker())

    def _begin(self, job: _Job) -> None:
        worker = self._idle.pop(0) if self._idle else self._new_worker()
        outcome = worker.train(job.folder)
        outcome.add_done_callback(lambda _: self._wake.set())
        self._waiting.remove(job)
        self._turns.append(_Turn(job, worker, outcome, time.monotonic(), time.monotonic()))

    def _end(self, turn: _Turn) -> None:
        self._turns.remove(turn)
        try:
            failed = turn.outcome.result() == "failed"
        except InterruptedError:
            failed = False
        except Exception as error:
            failed = True
            with suppress(ValueError, OSError):  # the run may be gone, or damaged
                mark_failed(turn.job.folder, explain(error))
        if failed:
            turn.worker.close()  # a GPU error can spoil the process for good
            turn.job.ticket.unlink(missing_ok=True)
        else:
            self._idle.append(turn.worker)
            self._waiting.insert(0, turn.job)  # it leaves from there, unless it was cut off or played again

    def _release_paused(self) -> None:
        now = time.monotonic()
        for turn in self._turns:
            if _wants_training(turn.job.folder):
                turn.last_wanted = now
        if self._waiting and len(self._turns) == self._workers:
            longest = min(self._turns, key=lambda turn: turn.last_wanted)
            if now - longest.last_wanted > self._pause_seconds:
                longest.worker.interrupt()


def _wants_training(folder: Path) -> bool:
    try:
        status, control = read_status(folder), read_control(folder)
    except (ValueError, OSError):
        return False
    return status.state != "finished" and (control.wish == "play" or control.pause_at > status.step)

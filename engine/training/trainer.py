"""Training a run folder, from wherever it stands, for the command line and for workers alike."""

import errno
import math
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch

from engine.bounds.recording import record_guarantee, record_preview
from engine.data.dataset import Dataset
from engine.errors import explain
from engine.evaluation.quality import running_frechet
from engine.runs import control, files, history
from engine.runs.run import Run, load_run
from engine.runs.status import DIVERGED, State, Status, read_status, training_lock, write_status
from engine.runs.weights import read_tensors, write_tensors, write_weights
from engine.training.device import choose_device, computing_on, describe_device
from engine.training.learner import Learner
from engine.training.snapshots import schedule, take_snapshot

CHECKPOINT_SECONDS = 5.0
_POLL_SECONDS = 0.03
_STATUS_SECONDS = 0.25
_METRIC_ROWS = 240
_RESERVE = ".reserve"  # disk space that is given up when the disk is full, to have room to say so


class Diverged(ArithmeticError):
    pass


def train(
    folder: Path,
    interrupt: Callable[[], bool] = lambda: False,
    on_status: Callable[[Status], None] = lambda status: None,
    device: str | None = None,
    dataset: Dataset | None = None,
) -> Status:
    """Trains until the run finishes, fails, is stopped through its folder, or `interrupt` says so. A pause waits.

    A failure is returned, and stored, as the state "failed" with its reason. Only a run that cannot be opened, or that
    someone else is training, raises `ValueError`. `device` takes the place of the one in the run's config, and the
    run's `dataset`, if it is at hand, spares reading it again.
    """
    run = load_run(folder)
    if (status := read_status(folder)).state == "finished":
        return status
    with training_lock(folder):
        if (status := read_status(folder)).state == "finished":
            return status
        trainer = _Trainer(run, status, interrupt, on_status)
        try:
            trainer.train(choose_device(device or run.config.device), dataset)
        except Exception as error:
            reason = _reason(error)
            trainer.fail(reason or f"an internal error stopped it ({type(error).__name__})")
            if reason is None:
                raise
        finally:
            (folder / _RESERVE).unlink(missing_ok=True)
        return trainer.status


def _reason(error: Exception) -> str | None:
    if isinstance(error, Diverged):
        return f"{DIVERGED} by step {error}; try a lower learning rate or reg_weight"
    if isinstance(error, torch.OutOfMemoryError):
        return "the GPU ran out of memory; try a smaller batch or network, or resume on the CPU"
    if isinstance(error, MemoryError) or "can't allocate memory" in str(error):
        return "the machine ran out of memory; try a smaller batch or network"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full; make room, and resume"
    return explain(error) if isinstance(error, ValueError | OSError) else None


class _Trainer:
    learner: Learner

    def __init__(
        self, run: Run, status: Status, interrupt: Callable[[], bool], on_status: Callable[[Status], None]
    ) -> None:
        self.run, self.folder, self.status = run, run.folder, status
        self.interrupt, self.on_status = interrupt, on_status
        self.total = run.record.total_steps
        self.step, self.seconds = status.step, status.seconds
        self.weights_step = run.step
        self.snapshots = schedule(self.total, run.config.snapshots)
        self.without_preview = set(sorted(self.snapshots)[1:-1:2])  # bounds cost more than pictures

    def train(self, device: torch.device, dataset: Dataset | None) -> None:
        config = self.run.config
        self._report("running", device=describe_device(device, config.threads), reason="")
        (self.folder / _RESERVE).write_bytes(bytes(2**15))
        with computing_on(device, config.threads):
            self.dataset = dataset or self.run.dataset
            self._take_up(device)
            ending = self._loop()
            self._come_to_rest()
            if ending == "finished" and config.guarantee:
                record_guarantee(self.folder, self.run.model, self.dataset, step=self.step, epoch=self.epoch)
        self._report(ending)

    def fail(self, reason: str) -> None:
        """Nothing is saved: the files on disk are the last that were known to be good."""
        (self.folder / _RESERVE).unlink(missing_ok=True)
        self.step = self.weights_step
        with suppress(OSError):  # then the stored state stays "running", and reads as "interrupted"
            self._report("failed", reason=reason)

    @property
    def epoch(self) -> float:
        return self.run.record.epoch_at(self.step)

    def _take_up(self, device: torch.device) -> None:
        """Goes back to the checkpoint, which is always whole. A run that has none has not begun."""
        folder, run = self.folder, self.run
        has_checkpoint = (folder / files.CHECKPOINT).exists()
        if not has_checkpoint and run.step > 0:
            raise ValueError("this run has no optimiser state, so it cannot be resumed")
        tensors = read_tensors(folder / files.CHECKPOINT) if has_checkpoint else None
        self.changes = control.read_changes(folder)
        examples = self.dataset.train
        with files.reading(folder / files.CHECKPOINT):
            step = int(tensors["step"]) if tensors else 0
        self.learner = Learner(control.config_at(run.config, self.changes, step), run.model.to(device), examples)
        if tensors:
            with files.reading(folder / files.CHECKPOINT):
                self.learner.restore(tensors)
        history.rewind(folder, step if tensors else -1)
        for draft in list(folder.rglob(files.DRAFTS)):
            with suppress(FileNotFoundError):
                # A fresh one may be a page's, on its way to its name.
                if draft.is_file() and time.time() - draft.stat().st_mtime > 1:
                    draft.unlink()
        rows = history.read_metrics(folder)
        self.step, self.seconds = step, rows[-1]["seconds"] if rows else 0.0
        self.cpu_seconds = rows[-1].get("cpu_seconds", 0.0) if rows else 0.0
        self.saved_step = step if tensors else -1
        self.shown_step = max(history.snapshot_steps(folder), default=-1)
        self.saved_at = self.reported_at = self.clock = time.monotonic()
        if tensors:
            self._write_weights()
        self._save()

    def _loop(self) -> State:
        row_every = math.ceil(self.total / _METRIC_ROWS)
        wishes, polled_at = control.Control(), -math.inf
        while self.step < self.total:
            now = time.monotonic()
            if now - polled_at >= _POLL_SECONDS or self.interrupt():
                wishes, polled_at = control.read_control(self.folder), now
                if wishes.pending:
                    self._take_changes()
                if wishes.wish == "stop":
                    return "stopped"
                if self.interrupt():
                    return "paused" if self._is_held(wishes) else "interrupted"
            if self._is_held(wishes):
                self._wait()
                continue
            self._learn()
            if now - self.saved_at >= CHECKPOINT_SECONDS and self.step % row_every == 0:
                self._save(show=self.step in self.snapshots)
            elif self.step in self.snapshots or self.step % row_every == 0:
                self._record(show=self.step in self.snapshots)
            if self.status.state != "running" or now - self.reported_at >= _STATUS_SECONDS:
                self._count_time()
                self._report("running")
        return "finished"

    def _count_time(self) -> None:
        now = time.monotonic()
        self.seconds, self.clock = self.seconds + now - self.clock, now

    def _is_held(self, wishes: control.Control) -> bool:
        return wishes.wish == "pause" and self.step >= wishes.pause_at

    def _wait(self) -> None:
        if self.status.state != "paused":
            self._come_to_rest()
            self._report("paused")
        time.sleep(_POLL_SECONDS)
        self.clock = time.monotonic()

    def _take_changes(self) -> None:
        # With a checkpoint here, a change that makes the loss diverge can be taken back.
        self._save(show=False)
        self._report(self.status.state)
        self.changes = control.take_pending(self.folder, self.run.config, self.step)

    def _learn(self) -> None:
        if any(change.step == self.step for change in self.changes) or self.step == self.saved_step:
            self.learner.configure(control.config_at(self.run.config, self.changes, self.step))
        began = time.process_time()
        try:
            self.learner.step()
        except ValueError as error:  # the discrepancies refuse codes that are not finite
            raise Diverged(self.step + 1) from error
        self.cpu_seconds += time.process_time() - began
        self.step += 1

    def _record(self, show: bool, check: bool = False) -> None:
        """Writes a row of metrics, and with `show` a snapshot. Either that or `check` proves the weights good."""
        run, row = self.run, self.learner.take_terms()
        show = show and self.shown_step != self.step
        numbers = list(row.values())
        if show or check:
            snapshot, error = take_snapshot(run.model, self.dataset, self.step, self.learner.regulariser.directions)
            numbers += [
                error,
                *(float(tensor.abs().max()) for tensor in self.learner.state().values() if tensor.numel()),
            ]
        if not all(map(math.isfinite, numbers)):
            raise Diverged(self.step)
        self._count_time()
        if show:
            row["validation_reconstruction"] = error
            if self.step:
                self._write_weights()
            history.write_snapshot(self.folder, snapshot)
            self.shown_step = self.step
        measure = show and self.step not in self.without_preview
        if measure and (frechet := running_frechet(run.model, self.dataset)) is not None:
            row["validation_frechet"] = frechet
        if row:
            row["cpu_seconds"] = self.cpu_seconds
            rounded = {name: float(f"{value:.6g}") for name, value in (row | {"epoch": self.epoch}).items()}
            history.append_metrics(self.folder, {"step": self.step, "seconds": round(self.seconds, 3)} | rounded)
        if measure:
            record_preview(self.folder, run.model, self.dataset, step=self.step, epoch=self.epoch)

    def _save(self, show: bool = True) -> None:
        is_new = self.saved_step != self.step
        self._record(show, check=is_new)
        if is_new:
            write_tensors(self.folder / files.CHECKPOINT, self.learner.state(), durable=True)
            self._write_weights(durable=True)
            self.saved_step, self.saved_at = self.step, time.monotonic()

    def _come_to_rest(self) -> None:
        """Whoever pauses or stops looks at the bounds, so even a snapshot that was to go without gets its preview."""
        self._save()
        if self.step in self.without_preview:
            self.without_preview.remove(self.step)
            record_preview(self.folder, self.run.model, self.dataset, step=self.step, epoch=self.epoch)

    def _write_weights(self, durable: bool = False) -> None:
        write_weights(self.folder / files.WEIGHTS, self.run.model, self.step, durable)
        self.weights_step = self.step

    def _report(self, state: State, **more: str) -> None:
        progress = {"state": state, "step": self.step, "epoch": self.epoch, "seconds": round(self.seconds, 3)}
        self.status, self.reported_at = self.status.model_copy(update=progress | more), time.monotonic()
        write_status(self.folder, self.status)
        self.on_status(self.status)

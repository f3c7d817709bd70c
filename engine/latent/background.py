"""UMAP in a process of its own, at low priority, so that a server never waits for it to compile."""

import functools
import os
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from engine.home import home
from engine.jobs.child import Child, Parent
from engine.latent.layout import Frame, Layout, Projection, fit_umap, frames_to, lay_out, stored_layout

_KEPT = 512
_NICENESS = 10

_Key = tuple[Path, tuple[Frame, ...], Projection]


class BackgroundUmap:
    """Does one layout at a time and queues none: callers ask again, so the newest wish wins."""

    def __init__(self) -> None:
        self.is_compiled = False
        self.answers = 0  # when this grows, it is worth asking again
        self._child: Child | None = None
        self._busy = False
        self._closed = False
        self._done: dict[_Key, Layout | str] = {}
        self._changed = threading.Condition()

    def warm_up(self) -> None:
        with self._changed:
            self._ask(None)

    def latest(self, folder: Path, step: int, projection: Projection, patience: float = 0.0) -> Layout | None:
        """The layout asked for, if it is ready within `patience` seconds. If not, the run's last, if there is one.

        There is no waiting while UMAP compiles. A layout that has failed raises `ValueError`.
        """
        key = (folder, frames_to(folder, step), projection)
        with self._changed:
            if key not in self._done and (stored := stored_layout(folder, step, projection)):
                self._done[key] = stored
            if key not in self._done:
                self._ask(key if self.is_compiled else None)
                self._changed.wait_for(lambda: not self._busy, patience if self.is_compiled else 0)
            if key not in self._done:
                others = (done for (run, *_), done in reversed(self._done.items()) if run == folder)
                return next((done for done in others if isinstance(done, Layout)), None)
            found = self._done[key] = self._done.pop(key)
        if isinstance(found, str):
            raise ValueError(f"UMAP failed: {found}")
        return found

    def close(self) -> None:
        with self._changed:
            self._closed = True
        if self._child:
            self._child.close()

    def _ask(self, key: _Key | None) -> None:
        if self._busy or self._closed:
            return
        if self._child is None or not self._child.alive:
            self._child = Child("engine.latent.background", NUMBA_CACHE_DIR=str(numba_cache()))
        request = {}
        if key is not None:
            folder, frames, projection = key
            settings = {name: getattr(projection, name) for name in ("neighbours", "min_dist", "seed")}
            request = {"folder": str(folder), "step": frames[-1][0], **settings}
        self._busy = True
        self._child.ask(request).add_done_callback(functools.partial(self._keep, key))

    def _keep(self, key: _Key | None, answer: Future[Any]) -> None:
        with self._changed:
            error = answer.exception()
            if key is not None and error is None:
                points, n_codes = answer.result()
                self._done[key] = Layout(key[1][-1][0], key[2], np.array(points, dtype=np.float32), n_codes)
            elif key is not None and not isinstance(error, InterruptedError):
                self._done[key] = str(error)
            if len(self._done) > _KEPT:
                del self._done[next(iter(self._done))]
            # If compiling has failed, the first layout will fail too, and say why.
            self.is_compiled, self._busy = True, False
            self.answers += 1
            self._changed.notify_all()


def numba_cache() -> Path:
    """Numba's own choice is beside the installed package, which may be read-only."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or home() / "cache" / "numba")


@functools.cache
def compile_umap() -> None:
    """Numba takes its cache's place from `NUMBA_CACHE_DIR`, so set that first."""
    z = np.random.default_rng(0).normal(size=(600, 4))
    # Of two processes that share the cache, the second finds the work done.
    with FileLock(numba_cache() / "compiling.lock"):
        fit_umap(z, z[:, :2], Projection())


def _answer(folder: str = "", step: int = 0, **settings: Any) -> tuple[Any, int] | None:
    compile_umap()
    if not folder:
        return None
    layout = lay_out(folder, step, Projection(**settings))
    return layout.points.tolist(), layout.n_codes


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    Parent(grace=0).serve(_answer)

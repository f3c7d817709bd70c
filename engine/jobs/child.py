"""A child process that answers requests one at a time, and does not outlive its parent.

Requests and answers are lines of JSON on the child's standard input and output. The system closes that input however
the parent dies, so the child always learns of it.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from engine.errors import explain

log = logging.getLogger(__name__)

INTERRUPT = None
_PATIENCE = 10  # seconds


class Child:
    """The parent's end of `python -m module`, where the module serves a `Parent`."""

    def __init__(self, module: str, **environment: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **environment},
            text=True,
        )
        self.pid = self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: Mapping[str, Any]) -> Future[Any]:
        """The answer to come; ask again only once it is done.

        It fails with `InterruptedError` if the child was told to leave first, and with `ChildProcessError` if the
        child fails or dies.
        """
        answer: Future[Any] = Future()
        self._send(request)
        threading.Thread(target=self._await, args=(answer,), daemon=True).start()
        return answer

    def interrupt(self) -> None:
        """Asks the child to cut its present request short."""
        self._send(INTERRUPT)

    def close(self) -> None:
        """Tells the child to leave, and kills it if it has not left in time."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _send(self, request: Mapping[str, Any] | None) -> None:
        # A child that is gone is reported by the answer.
        with suppress(OSError, ValueError):
            print(json.dumps(request), file=self._process.stdin, flush=True)

    def _await(self, answer: Future[Any]) -> None:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line.endswith("\n"):
            answer.set_exception(_death(self._process.wait()))
        elif "error" in (reply := json.loads(line)):
            answer.set_exception(ChildProcessError(reply["error"]))
        else:
            answer.set_result(reply["answer"])


def _death(status: int) -> OSError:
    if status in (0, -signal.SIGTERM, -signal.SIGINT):
        return InterruptedError("its worker process was told to leave")
    if status > 0:
        return ChildProcessError(f"its worker process ended with status {status}")
    name = signal.Signals(-status).name
    hint = ", as the system does when memory runs out" if name == "SIGKILL" else ""
    return ChildProcessError(f"its worker process was killed with {name}{hint}")


class Parent:
    """The child's end. Make it before any slow import, so that a child that is still starting can leave too."""

    def __init__(self, grace: float) -> None:
        """A request under way has `grace` seconds to end, once the parent is gone or a signal says to leave."""
        self._grace = grace
        self._requests: SimpleQueue[Any] = SimpleQueue()
        self._leaving = False
        self._busy = False
        self._answers = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # What a library prints must not pass for an answer.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._leave())
        threading.Thread(target=self._listen, daemon=True).start()

    def interrupted(self) -> bool:
        """Whether the request under way should be cut short."""
        return not self._requests.empty()

    def serve(self, handle: Callable[..., Any]) -> None:
        """Answers each request with `handle(**request)`, until it is time to leave."""
        while not self._leaving:
            if (request := self._requests.get()) is INTERRUPT:
                continue
            self._busy = True
            try:
                reply = {"answer": handle(**request)}
            except Exception as error:
                log.exception("A request failed")
                reply = {"error": explain(error)}
            with suppress(BrokenPipeError):
                print(json.dumps(reply), file=self._answers, flush=True)
            self._busy = False
        os._exit(0)

    def _listen(self) -> None:
        for line in sys.stdin:
            self._requests.put(json.loads(line))
        self._leave()

    def _leave(self) -> None:
        self._leaving = True
        self._requests.put(INTERRUPT)
        threading.Timer(self._grace if self._busy else 0, os._exit, args=(0,)).start()

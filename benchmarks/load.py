"""A class on one server, on loopback: how much slower it answers, and whether its memory comes back.

python -m benchmarks.load [SECONDS]      how long the class moves its sliders; by default 40

Visitors speak to the websocket as a browser would, so a response is the server's whole answer, without the painting.
No two moves ask for the same value, so no cache answers for another.
"""

import asyncio
import gc
import os
import random
import sys
import tempfile
import time
from collections.abc import Awaitable, Iterable
from contextlib import AsyncExitStack
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.timing import duration, print_table
from engine.runs import load_run
from engine.runs.status import read_status
from tests.browser.driver import TOKEN, running_server
from tests.wire import Tab, new_visitor, open_tab

CLASS, HALL, AT_ONCE = 30, 300, 10
PAUSE_SECONDS = 5
LONE_MOVES, LONE_PAUSE_SECONDS = 120, 0.1
FOLLOW_SECONDS = HALL_SECONDS = 15
MOST_SECONDS = 600  # for the whole, on a machine of any speed
OWNER = {"Authorization": f"Bearer {TOKEN}"}
LONG_RUN = "train?run=new&steps=200000&snapshots=1000"
# A view, and the slider that is moved in it.
SLIDERS = [
    ("directions", "kappa"),
    ("directions?view=sphere", "kappa"),
    ("discrepancy", "kappa"),
    ("discrepancy", "beta"),
    ("latent?run=digits-s-drae&view=coordinates", "z1"),
    ("bounds?run=circle-vae", "delta"),
]


class Crowd(NamedTuple):
    times: list[float]
    cpu_seconds: float  # the server's, for one move
    megabytes: float  # the server's, with all the tabs open


class Trial:
    def __init__(self, url: str) -> None:
        self.url, self.chance = url, random.Random(0)
        self.server = psutil.Process().children()[0]
        self.faults: list[list[str]] = []  # of each tab

    @property
    def cpu_seconds(self) -> float:
        return sum(self.server.cpu_times()[:2])

    @property
    def megabytes(self) -> float:
        return self.server.memory_info().rss / 1e6

    async def open(self, stack: AsyncExitStack, path: str, headers: dict[str, str] | None = None) -> Tab:
        headers = headers or await asyncio.to_thread(new_visitor, self.url)
        tab = await stack.enter_async_context(open_tab(self.url, headers, path))
        self.faults.append(tab.faults)
        return tab

    async def move(self, tab: Tab, number: int) -> float:
        _, key = SLIDERS[number % len(SLIDERS)]
        stops = list(pairwise(map(float, tab.control(key)["stops"].split())))
        value = f"{self.chance.uniform(*self.chance.choice(stops)):.6g}"
        seconds = await tab.move(key, value)
        if not tab.parts("chart") or float(tab.control(key)["value"]) != float(value):
            tab.faults.append(f"moving {key} gave {tab.text()!r}")
        return seconds

    async def alone(self) -> list[float]:
        times = []
        async with AsyncExitStack() as stack:
            tabs = [await self.open(stack, path) for path, _ in SLIDERS]
            for number in range(len(tabs) + LONE_MOVES):
                await asyncio.sleep(LONE_PAUSE_SECONDS)
                times.append(await self.move(tabs[number % len(tabs)], number))
        return times[len(tabs) :]

    async def together(self, count: int, seconds: float) -> Crowd:
        async def keep_moving(tab: Tab, number: int) -> list[float]:
            """Once in every five seconds, at any moment of them: people keep no beat."""
            times = []
            for start in np.arange(0, seconds, PAUSE_SECONDS):
                await asyncio.sleep(began + start + self.chance.uniform(0, PAUSE_SECONDS) - time.monotonic())
                times.append(await self.move(tab, number))
            return times

        async with AsyncExitStack() as stack:
            tabs = [await self.open(stack, SLIDERS[number % len(SLIDERS)][0]) for number in range(count)]
            began, spent = time.monotonic(), self.cpu_seconds
            times = [each for times in await asyncio.gather(*map(keep_moving, tabs, range(count))) for each in times]
            return Crowd(times, (self.cpu_seconds - spent) / len(times), self.megabytes)

    async def following(self, path: str) -> tuple[float, float]:
        """The seconds between two pictures for each of a class, and the share of a core that they take together."""
        async with AsyncExitStack() as stack:
            tabs = [await self.open(stack, path) for _ in range(CLASS)]
            drawn, spent = sum(tab.draws for tab in tabs), self.cpu_seconds
            await asyncio.gather(*(tab.follow(FOLLOW_SECONDS) for tab in tabs))
            drawn = sum(tab.draws for tab in tabs) - drawn
            return FOLLOW_SECONDS * CLASS / drawn, (self.cpu_seconds - spent) / FOLLOW_SECONDS

    async def come_and_go(self) -> None:
        async def visit(number: int) -> None:
            async with AsyncExitStack() as stack:
                await self.move(await self.open(stack, SLIDERS[number % len(SLIDERS)][0]), number)

        await _a_few_at_a_time(map(visit, range(HALL)))


async def _a_few_at_a_time(visits: Iterable[Awaitable[None]]) -> None:
    async def in_turn() -> None:
        for visit in visits:
            await visit

    await asyncio.gather(*(in_turn() for _ in range(AT_ONCE)))


async def measure(url: str, home: Path, seconds: float) -> list[str]:
    """Prints the tables, and gives what went wrong."""
    trial = Trial(url)
    lone = await trial.alone()
    async with AsyncExitStack() as stack:
        trainers = [await trial.open(stack, LONG_RUN, OWNER), await trial.open(stack, LONG_RUN)]
        for tab in trainers:
            await tab.press("Play")
        runs = sorted(record.parent for record in home.rglob("run.json"))
        while not all(read_status(run).step for run in runs):
            await asyncio.sleep(0.2)
        steps = [read_status(run).step for run in runs]
        crowd = await trial.together(CLASS, seconds)
        await trainers[0].press("Publish it")
        interval, share = await trial.following(f"train?run={runs[0].name}")
        workers = [child.memory_info().rss / 1e6 for child in trial.server.children()]
        for tab in trainers:
            await tab.press("Stop")
    while any(read_status(run).state == "running" for run in runs):
        await asyncio.sleep(0.2)
    saved = sum(
        read_status(run).state == "stopped" and load_run(run).step > step for run, step in zip(runs, steps, strict=True)
    )
    before = trial.megabytes
    await trial.come_and_go()
    await asyncio.sleep(3)
    after = trial.megabytes
    hall = await trial.together(HALL, HALL_SECONDS)
    faults = [fault for of_a_tab in trial.faults for fault in of_a_tab]

    print_table(
        ["", "moves", "median", "95th percentile", "against the lone visitor's"],
        [
            ["A lone visitor, with nothing training", *_responses(lone, lone)],
            [f"{CLASS} visitors, while two runs train", *_responses(crowd.times, lone)],
            [f"{HALL} visitors, with nothing training", *_responses(hall.times, lone)],
        ],
    )
    print_table(
        ["", "measured"],
        [
            ["Errors", len(faults)],
            ["Runs that trained throughout, and were saved", f"{saved} of {len(trainers)}"],
            [
                f"The server's CPU time for one move, among {CLASS} and among {HALL}",
                f"{duration([crowd.cpu_seconds])}, {duration([hall.cpu_seconds])}",
            ],
            [f"{CLASS} visitors follow a published run", f"a picture each {interval:.1f} s, for {share:.0%} of a core"],
            [
                f"The server's memory before and after {HALL} visitors come and go",
                f"{before:.0f} MB, {after:.0f} MB ({after / before - 1:+.1%})",
            ],
            [f"The server's memory with {HALL} tabs open", f"{hall.megabytes:.0f} MB"],
            ["A worker's memory", f"{max(workers):.0f} MB"],
        ],
    )
    return faults + ["a run was lost"] * (len(trainers) - saved)


def _responses(times: list[float], lone: list[float]) -> list[object]:
    tail = float(np.percentile(times, 95))
    return [len(times), duration(times), duration([tail]), f"{tail / np.percentile(lone, 95):.1f}×"]


def main(seconds: float) -> None:
    gc.freeze()  # or this process's own pauses would count as the server's
    with tempfile.TemporaryDirectory() as home:
        os.environ["SLICESCOPE_HOME"] = home
        with running_server() as url:
            faults = asyncio.run(asyncio.wait_for(measure(url, Path(home), seconds), MOST_SECONDS))
    if faults:
        sys.exit("\n".join(faults[:5]))


if __name__ == "__main__":
    main(min(120.0, float(sys.argv[1])) if sys.argv[1:] else 40.0)

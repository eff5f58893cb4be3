"""Runs each job in its own process, so that all can compile at once, and suspends the others while one is timed."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, wait
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks.full_size.work import Timed

LONG = 4
"""Seconds. Longer work is timed once, and shorter three times."""


def _seconds(work: Callable[[], float | None]) -> float:
    began, steps = time.perf_counter(), work()
    return (time.perf_counter() - began) / (steps or 1)


def _job(configs: Path, out: Path, job: str, line: Connection) -> None:
    from benchmarks.full_size import ours, stock, weights

    name, side, works = job.split(":")
    profile, timed, spans = weights.setup(configs, out, name).profile(), Timed(), []
    for work in works.split(","):
        began = time.time()
        own = getattr(ours, work)(profile) if side == "ours" else getattr(stock, work)(profile, side == "compiled")
        # A story has warmed itself up. Compiled stock records its CUDA graphs on the run after the first.
        for one in [] if work.startswith("story") else [*own.values()] * (1 + (side == "compiled")):
            one()
        timed |= own
        spans.append((work, began, time.time()))
    line.send(spans)
    line.recv()
    found = {}
    for label, one in timed.items():
        first = _seconds(one)
        found[label] = first if first > LONG else median([first, _seconds(one), _seconds(one)])
    line.send(found)


def _timed(line: Any, others: list[psutil.Process]) -> dict[str, float]:
    for other in others:
        other.suspend()
    try:
        time.sleep(0.5)  # for what they have queued on the GPU
        line.send("go")
        return dict(line.recv())
    finally:
        for other in others:
            other.resume()


def run(configs: Path, out: Path, jobs: dict[str, int], room: float) -> Iterator[tuple[str, dict[str, float]]]:
    """`jobs` gives the gigabytes that each needs. Yields their seconds, and those of loading and first running each."""
    context, waiting, running = multiprocessing.get_context("spawn"), list(jobs), dict[Any, tuple[str, Any]]()
    paused: dict[str, list[tuple[float, float]]] = {job: [] for job in jobs}
    while waiting or running:
        for job in list(waiting):
            if not running or jobs[job] + sum(jobs[one] for one, _ in running.values()) <= room:
                line, theirs = context.Pipe()
                (process := context.Process(target=_job, args=(configs, out, job, theirs))).start()
                theirs.close()
                running[line] = job, process
                waiting.remove(job)
        ready: Any = wait(list(running))[0]
        (job, process), start = running.pop(ready), time.time()
        # A story takes minutes, through which the compilers go on. If anyone loses by that, it is the story.
        others = {one: p for one, p in running.values() if not ("story" in job and "compiled" in one)}
        try:
            first = {
                f"first {work}": end - began - sum(b - a for a, b in paused[job] if began < a < end)
                for work, began, end in ready.recv()
            }
            yield job, _timed(ready, [psutil.Process(other.pid) for other in others.values()]) | first
        except EOFError:
            print(job, "failed", flush=True)
        for one in others:
            paused[one].append((start, time.time()))
        process.kill()
        process.join()

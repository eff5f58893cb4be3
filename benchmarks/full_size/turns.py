"""Runs each job in its own process, so that all can compile at once, and suspends the others while one is timed."""

import multiprocessing
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection, wait
from pathlib import Path
from statistics import median
from typing import Any

import psutil

GIGABYTES = {"sd15": 9, "sdxl": 15, "flux": 38, "klein": 20}
LONG = 4
"""Seconds. Longer work is timed once, and shorter three times."""


def _seconds(work: Any) -> float:
    began, steps = time.perf_counter(), work()
    return (time.perf_counter() - began) / (steps or 1)


def _job(configs: Path, out: Path, job: str, line: Connection) -> None:
    from benchmarks.full_size import ours, stock, weights

    name, side, work = job.split(":")
    profile = weights.setup(configs, out, name).profile()
    line.send("begun")
    timed = getattr(ours, work)(profile) if side == "ours" else getattr(stock, work)(profile, side == "compiled")
    # A story has warmed itself up. CUDA graphs are recorded on the run after the first.
    for one in [] if work.startswith("story") else [*timed.values()] * (1 + (side == "compiled")):
        one()
    line.send("ready")
    line.recv()
    found = {}
    for label, one in timed.items():
        first = _seconds(one)
        found[label] = first if first > LONG else median([first, _seconds(one), _seconds(one)])
    line.send(found)


def run(configs: Path, out: Path, jobs: list[str], room: float) -> Iterator[tuple[str, dict[str, float]]]:
    context, running, began = multiprocessing.get_context("spawn"), dict[Any, tuple[str, Any]](), dict[str, float]()
    while jobs or running:
        for job in list(jobs):
            if not running or sum(GIGABYTES[one.partition(":")[0]] for one, _ in [*running.values(), (job, 0)]) <= room:
                line, theirs = context.Pipe()
                (process := context.Process(target=_job, args=(configs, out, job, theirs))).start()
                theirs.close()
                running[line] = job, process
                jobs.remove(job)
        [line, *_] = wait(list(running))  # type: ignore[assignment]
        (job, process), others = running[line], [psutil.Process(p.pid) for _, p in running.values()]
        others, start = [other for other in others if other.pid != process.pid], time.monotonic()
        try:
            if line.recv() == "begun":
                began[job] = start
                continue
            for other in others:
                other.suspend()
            time.sleep(0.5)  # for what they have queued on the GPU
            line.send("go")
            yield job, line.recv() | {"getting ready": start - began[job]}
        except EOFError:
            print(job, "failed", flush=True)
        for other in others:
            other.resume()
        began = {one: at + time.monotonic() - start for one, at in began.items()}
        process.kill()
        process.join()
        del running[line]

"""Measures a real `panelwright serve` on the pocket profile: `python -m benchmarks.service [PART ...]`."""

import argparse
import asyncio
import os
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks.serving import Server, until

CLIENTS, STREAMS, PROJECTS, STORIES = 50, 20, 1000, 30
CAST = [
    {"Name": "Mina", "Category": "girl", "Description": "A girl with brown pigtails wearing a red dress"},
    {"Name": "Bolt", "Category": "robot", "Description": "A blue robot with a yellow scarf"},
]
PAGES = [
    ("Mina is waving while Bolt is standing.", "A green forest"),
    ("Bolt is sitting, and he is sad.", "A green forest"),
    ("Mina is pointing while Bolt is walking.", "A green forest"),
    ("Mina and Bolt are running.", "A sandy beach"),
    ("Bolt is jumping.", "A sandy beach"),
    ("Mina is waving while Bolt is cheering.", "A sandy beach"),
]
BRIEF = """extends = "pocket"
diffusion.steps = 3
concepts = { steps = 2, scene_steps = 1, sheet_takes = 1 }
merge.branch_takes = 1
loop.rounds = 0
"""
"""Every tool still runs, for few steps. What a story leaves behind does not depend on how many."""


def plan(pages: int) -> dict[str, Any]:
    story = [{"Text": text, "Location_Description": place} for text, place in (PAGES * pages)[:pages]]
    return {"Main Characters": CAST, "Story": story}


def spread(seconds: list[float]) -> str:
    p95 = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return f"median {statistics.median(seconds) * 1000:.1f} ms, 95th percentile {p95 * 1000:.1f} ms, of {len(seconds)}"


class Client:
    """One kept-alive connection. A full HTTP library would take more of the machine than the server does."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @classmethod
    async def connect(cls, server: Server) -> "Client":
        return cls(*await asyncio.open_connection("127.0.0.1", urlsplit(server.url).port))

    async def begin(self, path: str, body: str = "") -> str:
        request = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
        self.writer.write(f"{request}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        assert head.startswith("HTTP/1.1 20"), head
        return head

    async def seconds(self, path: str, body: str = "") -> float:
        began = time.perf_counter()
        head = await self.begin(path, body)
        await self.reader.readexactly(int(head.partition("content-length: ")[2].split()[0]))
        return time.perf_counter() - began


async def crowd(server: Server, name: str, pause: float, seconds: float) -> None:
    """Each client waits `pause` on average between an answer and its next request."""
    base, board = f"/api/projects/{name}", server.get(name)["storyboard"]
    tail = len(server.get(f"{name}/transcript")) - 10
    paths = [base] * 4 + [f"{base}/{one['reference']}" for one in board["characters"]]
    paths += [f"{base}/transcript?after={tail}&limit=10", f"{base}/audit", f"{base}/versions", "/api/projects"]
    reads: list[float] = []
    acknowledged: list[float] = []
    clients = [await Client.connect(server) for _ in range(CLIENTS + STREAMS + 1)]
    end = time.monotonic() + seconds

    async def read(client: Client, chance: random.Random) -> None:
        while time.monotonic() < end:
            await asyncio.sleep(chance.uniform(0, 2 * pause))
            reads.append(await client.seconds(chance.choice(paths)))

    async def watch(client: Client) -> None:
        await client.begin(f"{base}/events?after={tail}")
        while await client.reader.read(65536):
            pass

    async def direct(client: Client) -> None:
        while time.monotonic() < end:
            await asyncio.sleep(1)
            said = f'{{"text": "call it \\"Take {len(acknowledged)}\\""}}'
            acknowledged.append(await client.seconds(f"{base}/feedback", said))

    watching = [asyncio.create_task(watch(client)) for client in clients[CLIENTS:-1]]
    await asyncio.gather(direct(clients[-1]), *(read(one, random.Random(n)) for n, one in enumerate(clients[:CLIENTS])))
    assert server.get(name)["state"] == "running" and not any(task.done() for task in watching)
    for client in clients:
        client.writer.close()
    await asyncio.gather(*watching)
    print(f"reads, {pause} s apart, {len(reads) / seconds:.0f} a second: {spread(reads)}")
    print(f"feedback among them: {spread(acknowledged)}")


def latency(server: Server) -> None:
    name = server.create(plan(24))
    until(lambda: any(panel["image"] for panel in server.get(name)["storyboard"]["panels"]))
    for pause in (0.25, 0):
        asyncio.run(crowd(server, name, pause, 20))
    server.post(f"{name}/cancel")


def overhead(server: Server) -> None:
    """All of the time that is not inside a tool, from the request to the end, with the models already loaded."""
    warming = server.create(plan(1), review=True)
    server.settled(warming)
    before, began = server.metric("panelwright_tool_seconds_sum"), time.perf_counter()
    name = server.create(plan(6))
    assert server.settled(name)["state"] == "done"
    whole, tools = time.perf_counter() - began, server.metric("panelwright_tool_seconds_sum") - before
    print(f"six panels: {whole:.1f} s, of which {whole - tools:.2f} s outside tools, {1 - tools / whole:.1%}")


def listing(server: Server) -> None:
    name = server.create(plan(6))
    server.settled(name)
    for number in range(PROJECTS - 1):
        shutil.copytree(server.library / name, server.library / f"copy-{number}", copy_function=os.link)

    async def lists() -> list[float]:
        client = await Client.connect(server)
        return [await client.seconds("/api/projects") for _ in range(21)]

    first, *later = asyncio.run(lists())
    assert len(server.http.get("/api/projects").json()["projects"]) == PROJECTS
    print(f"{PROJECTS} projects in one answer: {first * 1000:.0f} ms the first time, then {spread(later)}")


def memory(server: Server) -> None:
    for number in range(1, STORIES + 1):
        name = server.create(plan(1), seed=number)
        end = next(event["data"] for event in server.events(name) if event["data"].get("in_queue") is False)
        assert end["state"] == "done", end["failure"]
        if number in (1, 5) or not number % 10:
            api, worker = (one.memory_info().rss / 1e6 for one in (server.process, server.worker()))
            threads = server.process.num_threads()
            print(f"after {number} stories: API {api:.0f} MB in {threads} threads, worker {worker:.0f} MB")


@contextmanager
def serving(brief: bool) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as scratch:
        (profile := Path(scratch, "profile.toml")).write_text(BRIEF if brief else 'extends = "pocket"')
        with Server(Path(scratch, "library"), "--profile", str(profile)) as server:
            yield server


def main() -> None:
    parts = {part.__name__: part for part in (latency, overhead, listing, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)} (default: all)")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    for name in chosen:
        with serving(brief=name in ("listing", "memory")) as server:
            parts[name](server)
        print(f"({name}: load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores)", flush=True)


if __name__ == "__main__":
    main()

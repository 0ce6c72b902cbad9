"""Time a live table's casts while the server is idle, makes its daily backup, and downloads and restores another table.

Run it as `PYTHONPATH=tests .venv/bin/python benchmarks/beside_backups.py [RULINGS]`.
"""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Awaitable
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

from support import errands
from support.sockets import Browser, Site, cast

RULINGS = sys.argv[1] if len(sys.argv) > 1 else "20000"
PAUSE_SECONDS = 0.01
errands.PATIENCE = 600


async def beside(gm: Browser, name: str, work: Awaitable[object]) -> None:
    times, cantrip, task, began = [], cast("fire-bolt"), asyncio.ensure_future(work), time.perf_counter()
    while not task.done() or len(times) < 2:
        sent = time.perf_counter()
        ruled = await gm.submit(cantrip)
        times.append(1000 * (time.perf_counter() - sent))
        await gm.confirm(ruled["ruling"]["number"])
        await asyncio.sleep(PAUSE_SECONDS)
    task.result()
    cuts, took = quantiles(times, n=100, method="inclusive"), time.perf_counter() - began
    print(f"{name} ({took:.1f} s): median {cuts[49]:.2f} ms, 99% {cuts[98]:.2f} ms, longest {max(times):.2f} ms")


async def appears(folder: Path, pattern: str) -> None:
    while not any(folder.glob(pattern)):  # noqa: ASYNC110, ASYNC240
        await asyncio.sleep(0.05)


async def restore(console: errands.Caller, file: bytes) -> None:
    visit, offered = await console.offer(file)
    assert (await visit.ask("choose", table=offered["tables"][0]["held"]["id"]))["type"] == "finished"


async def main(data: Path, token: str) -> None:
    site = await Site(data).spawn()
    try:
        gm, console = await site.table(), errands.Caller(site, token, origin=None)
        await beside(gm, "idle", appears(data, "backups/.leywarden-*"))
        await beside(gm, "daily backup", appears(data, "backups/daily-*"))
        await beside(gm, "download", download := asyncio.create_task(console.download()))
        await beside(gm, "restore", restore(console, download.result()))
        print(f"The table had {RULINGS} rulings, in {len(download.result()) >> 20} MB.")
    finally:
        await site.stop()


with TemporaryDirectory() as folder:
    subprocess.run([sys.executable, Path(__file__).with_name("prepare.py"), folder, "1", "5", RULINGS], check=True)
    asyncio.run(main(Path(folder), json.loads(Path(folder, "workload.json").read_bytes())["tables"][0]["token"]))

"""Time a live table's casts with the balance lab idle and at its limit, in turns.

Run it as `PYTHONPATH=tests .venv/bin/python benchmarks/beside_lab.py`.
"""

import asyncio
import time
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

from leywarden import limits
from support.sockets import Browser, Site, cast

TURNS, CASTS, PAUSE_SECONDS = 24, 50, 0.01
LONG = {"systems": ["candlebre"], "lowest_level": 11, "highest_level": 20, "days": 100_000}


async def timed_casts(gm: Browser) -> list[float]:
    times, cantrip = [], cast("fire-bolt")
    for _ in range(CASTS):
        began = time.perf_counter()
        ruled = await gm.submit(cantrip)
        times.append(1000 * (time.perf_counter() - began))
        await gm.confirm(ruled["ruling"]["number"])
        await asyncio.sleep(PAUSE_SECONDS)
    return times


async def start_lab(console: Browser) -> None:
    heard = len(console.heard)
    await console.send("simulate", id="long", experiment=LONG)
    await console.hears(lambda message: message.get("done"), heard)


async def main(data: Path) -> None:
    site = await Site(data).spawn()
    try:
        gm = await site.table()
        consoles = [await site.join(gm.token, "console") for _ in range(limits.LAB_EXPERIMENTS)]
        times: dict[str, list[float]] = {"lab idle": [], "lab busy": []}
        for _ in range(TURNS):
            times["lab idle"] += await timed_casts(gm)
            await asyncio.gather(*map(start_lab, consoles))
            times["lab busy"] += await timed_casts(gm)
            await asyncio.gather(*(console.ask("simulate") for console in consoles))
        for name, taken in times.items():
            cuts = quantiles(taken, n=100)
            print(f"{name}: median {cuts[49]:.2f} ms, 90% {cuts[89]:.2f} ms, 99% {cuts[98]:.2f} ms")
    finally:
        await site.stop()


with TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder) / "data"))

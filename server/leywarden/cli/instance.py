"""Finding the server that uses a data folder, and stopping it. Both go through that folder, so only its owner can."""

import asyncio
from pathlib import Path

from filelock import FileLock, Timeout

from leywarden import limits

LOCK = "server.lock"
_ADDRESS = "server.address"  # written by the server that holds the lock, once it listens
_STOP = "server.stop"


def publish(data: Path, local_url: str) -> None:
    (data / _ADDRESS).write_text(f"{local_url}\n", "utf-8")


def forget(data: Path) -> None:
    """Call with the lock held."""
    for name in (_ADDRESS, _STOP):
        (data / name).unlink(missing_ok=True)


def is_in_use(data: Path) -> bool:
    if not data.is_dir():
        return False
    try:
        # Long enough to outlast another command that is only looking too.
        with FileLock(data / LOCK, timeout=0.1):
            return False
    except Timeout:
        return True


def address(data: Path) -> str:
    """Where the folder's server answers on this computer, or "" if none does."""
    try:
        line = (data / _ADDRESS).read_text("utf-8")
    except FileNotFoundError:
        return ""
    # A killed server leaves the file behind, and some other program may have its port by now.
    return line.strip() if line.endswith("\n") and is_in_use(data) else ""


def ask_to_stop(data: Path) -> None:
    """With a file, as Windows has no signal that lets a process finish its work."""
    (data / _STOP).touch()


async def stop_when_asked(data: Path, stop: asyncio.Event) -> None:
    while not (data / _STOP).exists():  # noqa: ASYNC110 (no portable event tells of a new file)
        await asyncio.sleep(limits.PROBE_SECONDS)
    stop.set()

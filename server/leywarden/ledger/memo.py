"""A file beside the ledger for what must outlast it: that there was one, and which browsers were revoked."""

import os
from pathlib import Path

_HEADING = "# Leywarden keeps a ledger in this folder. The browsers listed below stay revoked after a restore.\n"


def path(ledger: Path) -> Path:
    return ledger.with_suffix(".memo")


def start(ledger: Path) -> None:
    if not path(ledger).exists():
        _append(ledger, _HEADING)


def add_revoked(ledger: Path, browser_id: str) -> None:
    _append(ledger, f"\n{browser_id}")  # on a line of its own even after one that a crash cut short


def revoked(ledger: Path) -> set[str]:
    return set(path(ledger).read_text("utf-8", "replace").splitlines()) if path(ledger).exists() else set()


def _append(ledger: Path, text: str) -> None:
    with path(ledger).open("a", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())

"""Writing a file so that it appears whole or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

SCRATCH = ".leywarden-"


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """An empty private file in `folder`. It is removed at the end, with whatever SQLite left beside it."""
    with TemporaryDirectory(prefix=SCRATCH, dir=folder) as directory:
        path = Path(directory) / "unfinished"
        path.touch(0o600)
        yield path


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """A scratch file that becomes `target` if the block ends well. Never replaces a file."""
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent}.")
    _check_free(target)
    with scratch(target.parent) as path:
        yield path
        _check_free(target)
        move_durably(path, target)


def move_durably(path: Path, target: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    path.replace(target)
    if sys.platform != "win32":  # Windows cannot open a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _check_free(target: Path) -> None:
    if target.exists():
        raise FileExistsError(f"{target} already exists. Give another name, or remove it first.")

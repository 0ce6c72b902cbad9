"""What the launchers in start-here run: install this download into PROGRAM_FOLDER if need be, then run a command.

The installed copy does not depend on the download, which may be moved or deleted. Only the standard library is used.
"""

import hashlib
import re
import sqlite3
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

DOWNLOAD = Path(__file__).resolve().parents[1]
SOURCES = ("server", "rules", "foundry-module")


def fingerprint() -> str:
    """The version, and a digest that also tells two downloads of one version apart."""
    source = (DOWNLOAD / "server/leywarden/__init__.py").read_text("utf-8")
    digest = hashlib.sha256((DOWNLOAD / "pyproject.toml").read_bytes())
    for path in sorted(path for name in SOURCES for path in (DOWNLOAD / name).rglob("*")):
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith("."):
            digest.update(path.relative_to(DOWNLOAD).as_posix().encode() + path.read_bytes())
    return re.findall('__version__ = "(.+)"', source)[0] + " " + digest.hexdigest()


def version(fingerprint: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", fingerprint.partition(" ")[0])]


class Program:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._venv = folder / "venv"
        self._python = self._venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        self._stamp = self._venv / "installed"

    def installed(self) -> str:
        """Its fingerprint, or "" if it is unfinished, or an update of the system has taken its Python away."""
        works = self._stamp.exists() and self._python.exists() and self._run("-c", "import leywarden", quiet=True) == 0
        return self._stamp.read_text("utf-8") if works else ""

    def leywarden(self, *arguments: str) -> int:
        return self._run("-m", "leywarden", *arguments)

    def install(self, wanted: str, *, over_working_one: bool) -> bool:
        """All is downloaded first, so without the internet the old version stays as it is."""
        if not over_working_one:
            venv.create(self._venv, clear=True, with_pip=True, symlinks=sys.platform != "win32")
        with tempfile.TemporaryDirectory() as wheels:
            if self._pip("wheel", "--wheel-dir", wheels, str(DOWNLOAD)):
                return False
            if over_working_one and self.leywarden("stop"):
                return False
            self._stamp.unlink(missing_ok=True)
            if self._pip("install", "--no-index", "--force-reinstall", *map(str, Path(wheels).glob("*.whl"))):
                return False
        self._stamp.write_text(wanted, "utf-8")
        return True

    def _pip(self, *arguments: str) -> int:
        return self._run("-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)

    def _run(self, *arguments: str, quiet: bool = False) -> int:
        return subprocess.run([self._python, "-P", *arguments], capture_output=quiet, check=False).returncode


@contextmanager
def one_at_a_time(folder: Path) -> Iterator[None]:
    """An impatient second double-click waits for the first. SQLite's is the one portable lock in the library."""
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "launch.lock", timeout=60 * 60)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def main(folder: str, *arguments: str) -> int:
    program, wanted = Program(Path(folder)), fingerprint()
    with one_at_a_time(program.folder):
        installed = program.installed()
        if version(installed) > version(wanted):
            print(f"Leywarden {installed.split()[0]} is installed, which is newer than this download, so it is used.")
        elif installed != wanted:
            print(f"Installing Leywarden {wanted.split()[0]} into {folder}\nThis takes a minute or two ...", flush=True)
            if not program.install(wanted, over_working_one=bool(installed)):
                print("\nThe installation failed for the reason above. It needs the internet.", flush=True)
                if program.installed():
                    print("The version that was installed before is used meanwhile.", flush=True)
                    program.leywarden(*(arguments or ["start"]))
                return 1
    return program.leywarden(*(arguments or ["start"]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""The files in start-here, with a real venv and pip. So as to need no network, they install a tiny stand-in package."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support.command_line import ROOT

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import pathlib, runpy, zipfile

def build_wheel(folder, *_, **__):
    assert not pathlib.Path("offline").exists(), "No route to the index"
    version = runpy.run_path("server/leywarden/__init__.py")["__version__"]
    name, info = f"leywarden-{version}-py3-none-any.whl", f"leywarden-{version}.dist-info"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        for file in pathlib.Path("server/leywarden").glob("*.py"):
            wheel.write(file, f"leywarden/{file.name}")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: leywarden\\nVersion: {version}\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(f"{info}/RECORD", "")
    return name
"""
MAIN = "import sys, leywarden\nprint('ran', leywarden.__version__, *sys.argv[1:])\n"
# What uv's installer leaves behind: a `uv` that runs the words after `python` with a Python of its own.
UV_INSTALLER = f"""mkdir -p "$UV_UNMANAGED_INSTALL"
cat >"$UV_UNMANAGED_INSTALL/uv" <<'END'
#!/bin/sh
while [ "$1" != python ]; do shift; done
shift
exec "{sys.executable}" "$@"
END
chmod +x "$UV_UNMANAGED_INSTALL/uv"
"""


class Computer:
    """It has only the programs that it is given."""

    def __init__(self, folder):
        self.home, self.bin = folder / "Zoë's home", folder / "bin"
        self.bin.mkdir()
        for name in ("sh", "dirname", "readlink", "uname", "mkdir", "cat", "chmod"):
            (self.bin / name).symlink_to(shutil.which(name))

    def give(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o700)

    def download(self, version):
        folder = self.home / f"Downloads/leywarden ({version})"
        shutil.copytree(ROOT / "start-here", folder / "start-here")
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        (package := folder / "server/leywarden").mkdir(parents=True)
        (package / "__init__.py").write_text(f'__version__ = "{version}"\n')
        (package / "__main__.py").write_text(MAIN)
        (folder / "pyproject.toml").write_text(PYPROJECT)
        (folder / "backend.py").write_text(BACKEND)
        return folder

    def run(self, launcher, *arguments, status=0, **more):
        env = {"HOME": str(self.home), "PATH": str(self.bin), "PIP_NO_INDEX": "1", "PYTHONUTF8": "1", **more}
        done = subprocess.run(
            [launcher, *arguments], env=env, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path)


def ran(printed):
    return re.findall("^ran (.*)", printed, re.MULTILINE)


def test_linux_installs_once_upgrades_and_never_goes_back(computer):
    computer.give("python3", f'exec "{sys.executable}" "$@"')
    old, new = computer.download("0.9.0"), computer.download("0.10.0")
    first, second = (folder / "start-here/Linux.sh" for folder in (old, new))

    assert ran(computer.run(first)) == ["0.9.0 start"]
    assert computer.run(first, "autostart", "on") == "ran 0.9.0 autostart on\n"
    (new / "offline").touch()
    printed = computer.run(second, status=1)
    assert ("needs the internet" in printed, ran(printed)) == (True, ["0.9.0 start"])
    (new / "offline").unlink()
    assert ran(computer.run(second)) == ["0.9.0 stop", "0.10.0 start"]
    shutil.rmtree(new)
    assert ran(computer.run(first)) == ["0.10.0 start"]

    computer.give("xterm", 'echo "in a terminal"; shift; exec "$@"')
    assert computer.run(first, DISPLAY=":9").startswith("in a terminal")


def test_a_mac_without_python_fetches_one_once(computer):
    computer.give("python3", "exit 1")
    launcher = computer.download("0.9.0") / "start-here/macOS.command"

    computer.give("curl", "exit 6")
    assert "Check the internet connection" in computer.run(launcher, status=1)
    (computer.bin / "installer").write_text(UV_INSTALLER)
    computer.give("curl", f'[ "$2" = https://astral.sh/uv/install.sh ] && cat "{computer.bin}/installer"')
    assert ran(computer.run(launcher)) == ["0.9.0 start"]
    assert computer.run(launcher) == "ran 0.9.0 start\n"

    assert (computer.home / "Library/Application Support/leywarden-program/venv/bin/python").exists()


def test_each_launcher_is_stored_as_its_system_needs_it():
    batch = (ROOT / "start-here/Windows.cmd").read_bytes()

    assert batch.isascii()
    assert batch.count(b"\n") == batch.count(b"\r\n")
    assert set(re.findall(rb"goto (\w+)", batch)) == set(re.findall(rb"(?m)^:(\w+)", batch))
    assert all(os.access(ROOT / "start-here" / name, os.X_OK) for name in ("Linux.sh", "macOS.command"))

"""Starting the server at login, in each system's own way and for this user alone."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Protocol


class LoginEntry(Protocol):
    @property
    def place(self) -> str: ...
    def exists(self) -> bool: ...
    def write(self, command: list[str]) -> None: ...
    def remove(self) -> None: ...


def login_entry() -> LoginEntry:
    if sys.platform == "win32":
        return _RunKey()
    if sys.platform == "darwin":
        return _LaunchAgent(Path.home() / "Library/LaunchAgents/leywarden.plist")
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return _DesktopEntry(config / "autostart/leywarden.desktop")


def server_command(data: Path, host: str, port: int, *options: str) -> list[str]:
    """Runs this installation's server with no window."""
    python = Path(sys.executable).with_name("pythonw.exe") if sys.platform == "win32" else sys.executable
    where = ["--data", str(data.resolve()), "--host", host, "--port", str(port)]
    return [str(python), "-P", "-m", "leywarden", "serve", "--log-file", *where, *options]


class _File:
    def __init__(self, path: Path) -> None:
        self._path = path

    @property
    def place(self) -> str:
        return str(self._path)

    def exists(self) -> bool:
        return self._path.exists()

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    def _store(self, content: bytes) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_bytes(content)


class _LaunchAgent(_File):
    def write(self, command: list[str]) -> None:
        import plistlib

        # Without a process type, launchd throttles an agent's CPU and disk.
        agent = {"Label": "leywarden", "ProgramArguments": command, "RunAtLoad": True, "ProcessType": "Interactive"}
        self._store(plistlib.dumps(agent))


class _DesktopEntry(_File):
    def write(self, command: list[str]) -> None:
        # An argument is escaped once inside its quotes, and the whole line once more as a string.
        quoted = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", argument) + '"' for argument in command)
        line = quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
        self._store(os.fsencode(f"[Desktop Entry]\nType=Application\nName=Leywarden\nExec={line}\nTerminal=false\n"))


class _RunKey:
    _KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
    _NAME = "Leywarden"
    _LONGEST = 260  # Windows runs no longer command from this key
    place = rf"HKEY_CURRENT_USER\{_KEY}\{_NAME}"

    def exists(self) -> bool:
        if sys.platform == "win32":
            import winreg

            with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                return bool(winreg.QueryValueEx(key, self._NAME)[0])
        return False

    def write(self, command: list[str]) -> None:
        if len(line := subprocess.list2cmdline(command)) > self._LONGEST:
            raise OSError(f"Windows cannot start so long a command at login. Use a shorter data folder: {line}")
        if sys.platform == "win32":
            import winreg

            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                winreg.SetValueEx(key, self._NAME, 0, winreg.REG_SZ, line)

    def remove(self) -> None:
        if sys.platform == "win32":
            import winreg

            with suppress(FileNotFoundError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                winreg.DeleteValue(key, self._NAME)

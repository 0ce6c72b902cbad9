"""`start`, `stop` and `autostart`, in a home folder of their own."""

import asyncio
import os
import plistlib
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from leywarden import autostart
from leywarden.cli import instance
from support.command_line import lay_fixture, leywarden
from support.errands import Caller, own_page
from support.sockets import PATIENCE

AWKWARD = """Zoë's "100%" $HOME `id` \\ data"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Its browser notes each address that it is given."""
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" >>"{tmp_path}/opened"\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "LEYWARDEN_DATA"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def data(unstarted):
    yield unstarted.data
    leywarden("stop", "--data", unstarted.data)


async def test_starting_twice_at_once_opens_one_server_as_its_owner(unstarted, data, home):
    await asyncio.gather(*(asyncio.to_thread(leywarden, "start", "--port", 0, "--data", data) for _ in range(2)))
    assert "already running" in leywarden("start", "--data", data)

    links = [
        re.fullmatch(r"http://127.0.0.1:(\d+)/#owner=(.+)", each) for each in (home / "opened").read_text().split()
    ]
    (unstarted.port,) = {link[1] for link in links}
    for link in links:
        assert (await Caller(unstarted, origin=own_page(unstarted)).ask("claim", code=link[2]))["type"] == "claimed"
    assert len(links) == 3
    assert f"It is at {own_page(unstarted)}" in leywarden("serve", "--data", data, status=1)
    assert "has stopped" in leywarden("stop", "--data", data)
    assert (data / "server.log").read_text().count('"ready"') == 1
    assert "not running" in leywarden("stop", "--data", data)


async def test_the_address_of_a_killed_server_is_not_opened(unstarted, data, home):
    await (await unstarted.spawn()).kill()

    with socket.create_server(("127.0.0.1", unstarted.port)):
        assert "already" not in leywarden("start", "--port", 0, "--data", data)

    assert f":{unstarted.port}/" not in (home / "opened").read_text()


def test_a_server_that_cannot_start_says_why_and_opens_nothing(data, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in leywarden("start", "--port", port, "--data", data, status=1)

    assert not (home / "opened").exists()


def start_in_a_window(data, typed, status=0):
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, typed.encode())
        return leywarden("start", "--port", 0, "--data", data, stdin=terminal, status=status)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_a_damaged_ledger_is_repaired_only_if_the_gm_says_so(data):
    ledger = lay_fixture(data)
    assert "yes or no" not in start_in_a_window(data, "no\n")
    leywarden("stop", "--data", data)
    tables = leywarden("tables", "--data", data)
    ledger.write_bytes(damaged := bytes(100) + ledger.read_bytes()[100:])

    assert "did not start" in start_in_a_window(data, "no\n", status=1)
    assert ledger.read_bytes() == damaged
    assert "Saved these tables" in start_in_a_window(data, "Yes\n\n")

    assert leywarden("tables", "--data", data) == tables
    assert (data / "replaced-1/ledger.sqlite").read_bytes() == damaged


@pytest.mark.parametrize(("left", "typed"), [(None, "y\n\n"), (b"ruined" * 999, "y\ny\n\n")], ids=["gone", "ruined"])
def test_a_ledger_beyond_repair_goes_back_to_the_latest_sound_backup(data, left, typed):
    ledger = lay_fixture(data)
    leywarden("pair", "--data", data)
    tables = leywarden("tables", "--data", data)
    (data / "backups").mkdir()
    (data / "format-1-backup-1.sqlite").rename(data / "backups/daily-1.sqlite")
    (data / "backups/daily-2.sqlite").write_bytes(b"ruined as well" * 999)
    ledger.write_bytes(left) if left else ledger.unlink()

    assert "Go back to the backup of" in start_in_a_window(data, typed)

    assert leywarden("tables", "--data", data) == tables


def test_autostart_is_turned_on_and_off(home):
    entry = home / ".config/autostart/leywarden.desktop"

    assert str(entry) in leywarden("autostart", "on")
    assert f'"--data" "{home}/.local/share/leywarden"' in entry.read_text()
    assert "starts whenever" in leywarden("autostart")
    for _ in range(2):
        assert "does not start" in leywarden("autostart", "off")
    assert not entry.exists()


def starts_a_server(command, data):
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + PATIENCE
        while not instance.address(data) and time.monotonic() < deadline and not server.poll():
            time.sleep(0.05)
        return bool(instance.address(data))
    finally:
        leywarden("stop", "--data", data)
        server.kill()
        server.wait()


@pytest.mark.skipif(not shutil.which("gio"), reason="GLib's gio, which reads desktop entries, is not installed")
def test_linuxs_entry_starts_the_server_when_a_desktop_reads_it(home):
    leywarden("autostart", "on", "--port", 0, "--data", home / AWKWARD)

    assert starts_a_server(["gio", "launch", home / ".config/autostart/leywarden.desktop"], home / AWKWARD)


def test_the_command_in_macoss_agent_starts_the_server(home, monkeypatch):
    monkeypatch.setattr(autostart, "sys", SimpleNamespace(platform="darwin", executable=sys.executable))
    entry, file = autostart.login_entry(), home / "Library/LaunchAgents/leywarden.plist"

    entry.write(autostart.server_command(home / AWKWARD, "127.0.0.1", 0))

    agent = plistlib.loads(file.read_bytes())
    assert (agent["Label"], agent["RunAtLoad"], entry.exists()) == ("leywarden", True, True)
    assert starts_a_server(agent["ProgramArguments"], home / AWKWARD)
    entry.remove()
    assert not file.exists()


class Registry(dict):
    """Stands in for `winreg`."""

    HKEY_CURRENT_USER, REG_SZ = "HKCU", 1

    def __getattr__(self, name):
        return {
            "OpenKey": lambda *key: nullcontext(key),
            "CreateKey": lambda *key: nullcontext(key),
            "SetValueEx": lambda key, name, _, kind, value: self.update({(*key, name): (value, kind)}),
            "QueryValueEx": lambda key, name: self[*key, name],
            "DeleteValue": lambda key, name: (self[*key, name], self.pop((*key, name))),
        }.get(name)

    def __missing__(self, _):
        raise FileNotFoundError


def test_windows_gets_a_run_value_with_no_window(monkeypatch):
    monkeypatch.setattr(autostart, "sys", SimpleNamespace(platform="win32", executable="/Ann Lee/python.exe"))
    monkeypatch.setitem(sys.modules, "winreg", registry := Registry())
    entry = autostart.login_entry()

    entry.write(autostart.server_command(Path("/my data"), "127.0.0.1", 8765))

    line = '"/Ann Lee/pythonw.exe" -P -m leywarden serve --log-file --data "/my data" --host 127.0.0.1 --port 8765'
    assert registry == {("HKCU", r"Software\Microsoft\Windows\CurrentVersion\Run", "Leywarden"): (line, 1)}
    assert entry.exists()
    for _ in range(2):
        entry.remove()
    assert not entry.exists()
    with pytest.raises(OSError, match="shorter data folder"):
        entry.write(["x" * 261])

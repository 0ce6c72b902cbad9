"""The server without a terminal: `start`, `stop` and `autostart`."""

import subprocess
import sys
import time
import webbrowser
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

from leywarden import limits, pairing
from leywarden.autostart import login_entry, server_command
from leywarden.cli import first_aid, instance
from leywarden.cli.common import HOST, PORT, DataOption, HostOption, PortOption, data_folder, ledger_file
from leywarden.ledger import access, database

_POLL_SECONDS = 0.05
_RIVAL_SECONDS = 10  # for a server that another double-click started first


def start(*, host: HostOption = HOST, port: PortOption = PORT, data: DataOption = None) -> None:
    """Start the server in the background, unless it is running, and open its page with all its tables."""
    folder = data_folder(data)
    running = instance.address(folder)
    if sys.stdin and sys.stdin.isatty() and not instance.is_in_use(folder):
        first_aid.offer(folder)
    url = running or _start_server(folder, host, port)
    with database.writing(ledger_file(folder)) as db:
        link = f"{url}/#owner={pairing.new_code(db, access.OWNER)}"
    print(f"Leywarden is {'already ' if running else ''}running at {url}, and goes on when you close this window.")
    print(f"If its page does not open, use this link once, and keep it to yourself:\n  {link}", flush=True)
    webbrowser.open(link)


def _start_server(data: Path, host: str, port: int) -> str:
    with TemporaryFile() as complaints:
        server = subprocess.Popen(
            server_command(data, host, port),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
            cwd=Path(sys.executable).anchor,  # so that the folder it was started from can be deleted
            start_new_session=True,
        )
        deadline = time.monotonic() + _RIVAL_SECONDS
        while not (url := instance.address(data)):
            if server.poll() is not None and not (time.monotonic() < deadline and instance.is_in_use(data)):
                complaints.seek(0)
                raise SystemExit(f"The server did not start. {complaints.read().decode(errors='replace').strip()}")
            time.sleep(_POLL_SECONDS)
    return url


def stop(*, data: DataOption = None) -> None:
    """Stop the server, however it was started."""
    folder = data_folder(data)
    if not instance.address(folder):
        if instance.is_in_use(folder):
            raise SystemExit(f"Another command or an older server is using {folder}. Stop it with Ctrl-C.")
        print("Leywarden is not running.")
        return
    instance.ask_to_stop(folder)
    deadline = time.monotonic() + 4 * limits.DRAIN_SECONDS
    while instance.is_in_use(folder):
        if time.monotonic() > deadline:
            raise SystemExit("The server has not stopped yet. Try again in a moment.")
    print("Leywarden has stopped.")


def autostart(
    switch: Literal["on", "off"] | None = None,
    /,
    *,
    host: HostOption = HOST,
    port: PortOption = PORT,
    data: DataOption = None,
) -> None:
    """Start the server whenever you log in to this computer.

    Parameters
    ----------
    switch
        Without one, it only says how things stand.
    """
    entry = login_entry()
    if switch == "on":
        entry.write(server_command(data_folder(data), host, port))
    elif switch == "off":
        entry.remove()
    if entry.exists():
        print(f"Leywarden starts whenever you log in, through {entry.place}")
    else:
        print("Leywarden does not start when you log in.")

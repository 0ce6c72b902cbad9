"""Reads an uploaded random table. One search of a long text holds up every thread, so a large file gets a process."""

import subprocess
import sys
from subprocess import PIPE
from typing import Any

import msgspec

from leywarden import limits, piecewise, priority
from leywarden.errors import Rejected
from leywarden.live import uploads
from leywarden.live.frames import framed_in_pieces
from leywarden.protocol.replies import RandomTableRead
from leywarden.protocol.requests import ReadRandomTable
from leywarden_rules.text import Words

_REJECTED = 3  # the exit status with which the output is a reason


def read(request: ReadRandomTable, pieces: list[bytes]) -> bytes:
    """Gives the framed reply. It blocks, so call it on the table's thread."""
    large = sum(map(len, pieces)) > limits.IMPORT_HERE_BYTES
    preview: Any = piecewise.Written(_in_a_process(request, pieces) if large else _preview(request, b"".join(pieces)))
    return framed_in_pieces(RandomTableRead(request.id, preview))


def _preview(request: ReadRandomTable, data: bytes) -> bytes:
    from leywarden_rules import table_import

    return piecewise.as_json(table_import.read(uploads.texts(data, request.sizes), request.layout, request.effects))


def _in_a_process(request: ReadRandomTable, pieces: list[bytes]) -> bytes:
    """It ends by itself within seconds, also if the server is killed."""
    command = (sys.executable, "-P", "-m", __name__)  # -P keeps the working directory off the module path
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, creationflags=priority.CREATION_FLAGS) as process:
        priority.lower(process.pid)
        assert process.stdin
        assert process.stdout
        with process.stdin:
            process.stdin.writelines([msgspec.json.encode(request), b"\n", *pieces])
        output: bytes = process.stdout.read()
    if process.returncode == _REJECTED:
        raise Rejected("invalid", msgspec.json.decode(output, type=Words))
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return output


def _main() -> None:
    request = msgspec.json.decode(sys.stdin.buffer.readline(), type=ReadRandomTable)
    try:
        sys.stdout.buffer.write(_preview(request, sys.stdin.buffer.read()))
    except Rejected as error:
        sys.stdout.buffer.write(msgspec.json.encode(error.message))
        sys.exit(_REJECTED)


if __name__ == "__main__":
    _main()

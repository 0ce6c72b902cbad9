"""Logging: readable on a terminal, one JSON object a line otherwise. No token is ever passed to it."""

import atexit
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec


@contextmanager
def _hidden(package: str) -> Iterator[None]:
    """Make a package that is not loaded yet look absent."""
    hide = package not in sys.modules
    if hide:
        sys.modules[package] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hide:
            del sys.modules[package]


# structlog loads Rich if it can, for tracebacks that are not used here. That would be a fifth of the server's start.
with _hidden("rich"):
    import structlog

log = structlog.get_logger()
_MOST_UNWRITTEN = 50_000  # lines; beyond that the oldest are dropped
_GATHER_SECONDS = 0.2
_encode = msgspec.json.Encoder(enc_hook=repr).encode
_json_lines: "_Lines | None" = None


def routine(fields: dict[str, Any]) -> None:
    """`log.info` for the line that every ruling makes. structlog's steps would be a twentieth of a cast's cost."""
    if _json_lines:
        fields["level"], fields["timestamp"] = "info", time.time()
        _json_lines.info(fields)
    else:
        log.info(**fields)


def set_up() -> None:
    global _json_lines
    lines = _Lines()
    steps: list[Any] = [structlog.processors.add_log_level]
    if sys.stdout.isatty():
        steps += [
            structlog.processors.TimeStamper("%H:%M:%S", utc=False),
            # The default traceback prints local variables, and a token may be among them.
            structlog.dev.ConsoleRenderer(sort_keys=False, exception_formatter=structlog.dev.plain_traceback),
            lambda *a: a[2].encode(),
        ]
    else:
        _json_lines = lines
        steps += [structlog.processors.TimeStamper(), structlog.processors.format_exc_info, lambda *a: _encode(a[2])]
    structlog.configure(
        steps,
        structlog.make_filtering_bound_logger("info"),
        logger_factory=lambda *_: lines,
        cache_logger_on_first_use=True,
    )


class _Lines:
    """Written by a thread, since a paused terminal or an unread pipe would otherwise stop every table."""

    def __init__(self) -> None:
        self._lines: deque[bytes | dict[str, Any]] = deque(maxlen=_MOST_UNWRITTEN)
        self._news = threading.Event()
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._write, name="log-writer", daemon=True)
        self._thread.start()
        atexit.register(self._end)

    def info(self, line: bytes | dict[str, Any]) -> None:
        """Fields are encoded later, many in a row."""
        self._lines.append(line)
        if not self._news.is_set():
            self._news.set()

    warning = error = info

    def _write(self) -> None:
        # Not sys.stdout, whose lock the interpreter needs in order to exit.
        out = open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
        while self._lines or not self._ending.is_set():
            self._news.wait()
            if not self._ending.is_set():
                self._news.clear()
            waiting = (self._lines.popleft() for _ in range(len(self._lines)))
            lines = [line if isinstance(line, bytes) else _encode(line) for line in waiting]
            with suppress(OSError):  # a full disk or a closed pipe under the log must not stop a game
                out.write(b"\n".join([*lines, b""]))
                out.flush()
            self._ending.wait(_GATHER_SECONDS)

    def _end(self) -> None:
        self._ending.set()
        self._news.set()
        self._thread.join(1)

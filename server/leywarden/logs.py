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
_AT_ONCE = 2000  # lines; the event loop waits while they are encoded
_encoder = msgspec.json.Encoder(enc_hook=repr)
_json_lines: "_Lines | None" = None


class Routine(msgspec.Struct, gc=False, kw_only=True, tag_field="event"):
    """The base of a line that is made very often. Its tag names the event."""

    level: str = "info"
    timestamp: float = 0


def routine(line: Routine) -> None:
    """`log.info` without structlog's steps, which would be a twentieth of a cast's cost."""
    if _json_lines:
        line.timestamp = time.time()
        _json_lines.info(line)
    else:
        log.info(**msgspec.to_builtins(line))


def set_up() -> None:
    global _json_lines
    lines = _Lines()
    steps: list[Any] = [structlog.processors.add_log_level]
    if sys.stdout.isatty():
        steps += [
            structlog.processors.TimeStamper("%H:%M:%S", utc=False),
            # The default traceback prints local variables, and a token may be among them.
            structlog.dev.ConsoleRenderer(sort_keys=False, exception_formatter=structlog.dev.plain_traceback),
            lambda *a: ((msgspec.Raw(a[2].encode()),), {}),
        ]
    else:
        _json_lines = lines
        steps += [
            structlog.processors.TimeStamper(),
            structlog.processors.format_exc_info,
            lambda *a: ((msgspec.Raw(_encoder.encode(a[2])),), {}),
        ]
    structlog.configure(
        steps,
        structlog.make_filtering_bound_logger("info"),
        logger_factory=lambda *_: lines,
        cache_logger_on_first_use=True,
    )


class _Lines:
    """Written by a thread, since a paused terminal or an unread pipe would otherwise stop every table."""

    def __init__(self) -> None:
        self._lines: deque[msgspec.Raw | Routine] = deque(maxlen=_MOST_UNWRITTEN)
        self._news = threading.Event()
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._write, name="log-writer", daemon=True)
        self._thread.start()
        atexit.register(self._end)

    def info(self, line: msgspec.Raw | Routine) -> None:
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
            for left in range(len(self._lines), 0, -_AT_ONCE):
                lines = [self._lines.popleft() for _ in range(min(left, _AT_ONCE))]
                with suppress(OSError):  # a full disk or a closed pipe under the log must not stop a game
                    out.write(_encoder.encode_lines(lines))
                    out.flush()
            self._ending.wait(_GATHER_SECONDS)

    def _end(self) -> None:
        self._ending.set()
        self._news.set()
        self._thread.join(1)

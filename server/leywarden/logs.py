"""Logging: readable on a terminal, one JSON object a line otherwise. No token is ever passed to it."""

import asyncio
import sys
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


def set_up() -> None:
    steps: list[Any] = [structlog.processors.add_log_level]
    if sys.stdout.isatty():
        steps += [
            structlog.processors.TimeStamper("%H:%M:%S", utc=False),
            # The default traceback prints local variables, and a token may be among them.
            structlog.dev.ConsoleRenderer(sort_keys=False, exception_formatter=structlog.dev.plain_traceback),
        ]
        factory: Any = structlog.WriteLoggerFactory()
    else:
        encode = msgspec.json.Encoder(enc_hook=repr).encode
        steps += [structlog.processors.TimeStamper(), structlog.processors.format_exc_info, lambda *a: encode(a[2])]
        factory = lambda *_: _Lines()  # noqa: E731
    structlog.configure(
        steps, structlog.make_filtering_bound_logger("info"), logger_factory=factory, cache_logger_on_first_use=True
    )


class _Lines:
    """The lines of one turn of the event loop go out in one write."""

    def __init__(self) -> None:
        self._lines: list[bytes] = []

    def info(self, line: bytes) -> None:
        self._lines.append(line)
        if len(self._lines) == 1:
            try:
                asyncio.get_running_loop().call_soon(self._flush)
            except RuntimeError:
                self._flush()

    warning = error = info

    def _flush(self) -> None:
        lines, self._lines = self._lines, []
        with suppress(OSError):  # a full disk or a closed pipe under the log must not stop a game
            sys.stdout.buffer.write(b"\n".join(lines) + b"\n")
            sys.stdout.buffer.flush()

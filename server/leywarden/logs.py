"""Logging: readable on a terminal, one JSON object a line otherwise. No token is ever passed to it."""

import sys
from typing import Any

import msgspec
import structlog

log = structlog.get_logger()


def set_up() -> None:
    steps: list[Any] = [structlog.processors.add_log_level]
    if sys.stdout.isatty():
        steps += [
            structlog.processors.TimeStamper("%H:%M:%S", utc=False),
            structlog.dev.ConsoleRenderer(sort_keys=False),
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
    def _write(self, line: bytes) -> None:
        try:
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()
        except OSError:
            pass  # a full disk or a closed pipe under the log must not stop a game

    info = warning = error = _write

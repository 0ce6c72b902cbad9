"""The real command line on a disk whose every commit takes 5 ms longer."""

import time
from typing import Any

from leywarden.cli import main
from leywarden.ledger.writer import Work, Writer

transact = Writer._transact


def slow_transact(writer: Writer, batch: list[Work]) -> list[Any]:
    results = transact(writer, batch)
    time.sleep(0.005)
    return results


Writer._transact = slow_transact  # type: ignore[method-assign, assignment]
main()

"""A helper process must leave the processor to live tables."""

import os
import sys
from contextlib import suppress

NICENESS = 10

if sys.platform == "win32":
    from subprocess import BELOW_NORMAL_PRIORITY_CLASS

    CREATION_FLAGS = BELOW_NORMAL_PRIORITY_CLASS
else:
    CREATION_FLAGS = 0


def lower(pid: int = 0, *, idle: bool = False) -> None:
    """Without a `pid` it lowers this process. On Windows, start the process with `CREATION_FLAGS`."""
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, pid) + NICENESS)
    if sys.platform == "linux" and idle:
        # A process that is only nice may finish its time slice before the server wakes. An idle one yields at once.
        with suppress(OSError):  # some sandboxes have no such policy
            os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))

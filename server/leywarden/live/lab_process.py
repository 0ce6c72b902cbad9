"""The balance lab's process: a job on a line of standard input, and replies on lines of standard output."""

import os
import signal
import sys
import time
from contextlib import suppress

NICENESS = 10
_PROGRESS_SECONDS = 0.2


def _lower_priority() -> None:
    """On Windows the server sets the priority as it starts the process."""
    if sys.platform != "win32":
        os.nice(NICENESS)
    if sys.platform == "linux":
        # A process that is only nice may finish its time slice before the server wakes. An idle one yields at once.
        with suppress(OSError):  # some sandboxes have no such policy
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def main() -> None:
    _lower_priority()
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # if the server is killed, the next report ends this process
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which then ends it

    # These are imported only now, so that loading the rules also runs at the low priority.
    import msgspec

    from leywarden.protocol.lab import Job
    from leywarden.protocol.replies import Error, Progress, Reply, Simulated
    from leywarden_rules.house_rules import HouseRules
    from leywarden_rules.lab.experiment import LabError
    from leywarden_rules.lab.running import run

    job = msgspec.json.decode(sys.stdin.buffer.readline(), type=Job)
    due = 0.0

    def send(reply: Reply) -> None:
        sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
        sys.stdout.buffer.flush()

    def progress(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_SECONDS
            send(Progress(job.id, done, total))

    try:
        send(Simulated(job.id, run(job.experiment, HouseRules(job.house_rules), job.own, progress)))
    except LabError as error:
        send(Error(job.id, "invalid", error.message))


if __name__ == "__main__":
    main()

"""The balance lab's process: a job on a line of standard input, and replies on lines of standard output."""

import os
import signal
import sys
import time

NICENESS = 10
_PROGRESS_SECONDS = 0.2


def main() -> None:
    if sys.platform != "win32":
        os.nice(NICENESS)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # if the server is killed, the next report ends this process
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which then ends it

    # Imported only now, since loading the rules is work too.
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

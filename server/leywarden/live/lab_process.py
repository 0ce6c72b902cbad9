"""One of the balance lab's workers: a job on a line of standard input, and findings on lines of standard output.

Its arguments are its own number, the number of workers, and "idle" or "nice".
"""

import gc
import signal
import sys
import time

from leywarden import priority

_REPORT_SECONDS = 0.05


def main() -> None:
    worker, workers, level = sys.argv[1:]
    priority.lower(idle=level == "idle")
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # if its parent is killed, the next report ends this process
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which then ends it
    gc.set_threshold(50_000, 10, 10)  # the lab keeps many objects, and cuts its own cycles

    # These are imported only now, so that loading the rules also runs at the low priority.
    import msgspec

    from leywarden.protocol.lab import Finding, Impossible, Job
    from leywarden_rules.house_rules import HouseRules
    from leywarden_rules.lab.experiment import LabError
    from leywarden_rules.lab.running import Study
    from leywarden_rules.lab.tallies import Tally

    def send(finding: Finding) -> None:
        sys.stdout.buffer.write(msgspec.json.encode(finding) + b"\n")
        sys.stdout.buffer.flush()

    job = msgspec.json.decode(sys.stdin.buffer.readline(), type=Job)
    try:
        study = Study(job.experiment, HouseRules(job.house_rules), job.own)
    except LabError as error:
        return send(Impossible(error.message))
    send(study.outline)
    unsent: dict[int, Tally] = {}
    due = 0.0
    for tally in study.play(int(worker), int(workers)):
        unsent[tally.point] = unsent[tally.point].plus(tally) if tally.point in unsent else tally
        if time.monotonic() >= due:
            send(list(unsent.values()))
            unsent, due = {}, time.monotonic() + _REPORT_SECONDS
    return send(list(unsent.values()))


if __name__ == "__main__":
    main()

"""Runs one `leywarden` command for each line of input, in a forked process, so that a restart skips the imports."""

import importlib
import json
import os
import sys

from leywarden.cli import main
from leywarden.live import hub
from leywarden_rules import systems

ROUGH = int(sys.argv[1])
fair_face = hub.fair_face


def rough_face(size):
    """Makes a d20's 1 and 20, and so the random tables, `ROUGH` times as likely as any other face."""
    if size != 20:
        return fair_face(size)
    face = fair_face(size + 2 * (ROUGH - 1))
    return face if face <= size else (1, 20)[face % 2]


if ROUGH > 1:
    hub.fair_face = rough_face
for name in ("leywarden.live.session", "leywarden.table.verifying"):
    importlib.import_module(name)
for system in systems.ids():
    systems.get(system)

while line := sys.stdin.readline():
    child = os.fork()
    if not child:
        print(json.dumps({"event": "forked", "pid": os.getpid()}), flush=True)
        sys.argv = ["leywarden", *json.loads(line)]
        main()
        sys.exit()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print("\n" + json.dumps({"event": "exited", "status": status}), flush=True)

"""Runs one `leywarden` command for each line of input, in a forked process, so that a restart skips the imports."""

import importlib
import json
import os
import sys

from leywarden.cli import main
from leywarden_rules import systems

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

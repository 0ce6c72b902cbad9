"""The real `leywarden` command in a process of its own, and a ledger to run it on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from leywarden.ledger import database

ROOT = Path(__file__).parents[2]
FORMAT_1 = ROOT / "tests/server/fixtures/format-1.sqlite"
FIXTURE_TOKEN = "the-fixture-browser"


def leywarden(*arguments, status=0, env=None, **options):
    """Gives all that it printed."""
    command = [sys.executable, "-m", "leywarden", *map(str, arguments)]
    env = os.environ | {"PYTHONUTF8": "1"} | (env or {})
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60, env=env, **options)
    printed = done.stdout + done.stderr
    assert done.returncode == status, printed
    assert "Traceback" not in printed, printed
    return printed


def lay_fixture(data):
    """Gives the path of the copy."""
    data.mkdir(exist_ok=True)
    return shutil.copyfile(FORMAT_1, data / database.FILE_NAME)

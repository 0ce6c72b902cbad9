"""The real command line, with dice that a test can load through the JSON file named by LOADED_DICE."""

import json
import os
import random
from pathlib import Path

from leywarden.cli import main
from leywarden.live import hub

FILE = Path(os.environ["LOADED_DICE"])
# Dice that a test leaves unloaded fall the same way in every run, so that no test fails by chance.
seeded = random.Random(1)


def loaded_face(size):
    faces = json.loads(FILE.read_text()) if FILE.exists() else {}
    if not faces.get(str(size)):
        return seeded.randint(1, size)
    face = faces[str(size)].pop(0)
    FILE.write_text(json.dumps(faces))
    return face


if __name__ == "__main__":
    hub.fair_face = loaded_face
    main()

"""The real command line, with dice that a test can load through the JSON file named by LOADED_DICE."""

import json
import os
from pathlib import Path

from leywarden.cli import main
from leywarden.live import hub

FILE = Path(os.environ["LOADED_DICE"])
fair_face = hub.fair_face


def loaded_face(size):
    faces = json.loads(FILE.read_text()) if FILE.exists() else {}
    if not faces.get(str(size)):
        return fair_face(size)
    face = faces[str(size)].pop(0)
    FILE.write_text(json.dumps(faces))
    return face


if __name__ == "__main__":
    hub.fair_face = loaded_face
    main()

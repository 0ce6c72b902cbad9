"""The Foundry module's files, which ship inside this package."""

import io
import json
from functools import cache
from pathlib import Path

MODULE_ID = "leywarden"
_PACKAGE = Path(__file__).parent
# A wheel has the files inside this package, and a checkout has them beside the server's folder.
FOLDER = next(folder for base in (_PACKAGE, _PACKAGE.parents[1]) if (folder := base / "foundry-module").is_dir())


@cache
def files() -> dict[str, Path]:
    """The files, by their path within the module."""
    found = (path for path in sorted(FOLDER.rglob("*")) if path.is_file() and not path.name.endswith(".d.ts"))
    return {path.relative_to(FOLDER).as_posix(): path for path in found}


def manifest(base_url: str) -> bytes:
    """module.json, with the addresses that Foundry installs and updates from."""
    urls = {"manifest": f"{base_url}/module.json", "download": f"{base_url}/module.zip"}
    return json.dumps(json.loads(files()["module.json"].read_bytes()) | urls, indent=2).encode()


def archive(base_url: str) -> bytes:
    import zipfile

    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, path in files().items():
            zipped.writestr(name, manifest(base_url) if name == "module.json" else path.read_bytes())
    return out.getvalue()

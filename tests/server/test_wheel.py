import json
import zipfile

from hatchling.builders.wheel import WheelBuilder

from leywarden import __version__, module_files
from support.command_line import ROOT


def test_the_wheel_holds_the_module_the_rules_data_and_the_credits(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    data = [path for path in (ROOT / "rules").rglob("*") if path.suffix in (".toml", ".json", ".jsonl")]
    assert ROOT / "rules/leywarden_rules/srd/spells-2024.jsonl" in data
    assert names >= {
        *(path.relative_to(ROOT / "rules").as_posix() for path in data),
        *(f"leywarden/foundry-module/{name}" for name in ("lang/en.json", *module_files.files())),
        *(f"leywarden-{__version__}.dist-info/licenses/{name}" for name in ("LICENSE", "NOTICE")),
    }


def test_a_checkout_serves_its_own_module_and_not_an_installed_copy():
    assert module_files.FOLDER == ROOT / "foundry-module"


def test_the_module_has_the_servers_version():
    assert json.loads(module_files.files()["module.json"].read_bytes())["version"] == __version__

import shutil
from pathlib import Path

from leywarden import module_files


def install_module(folder: Path, /) -> None:
    """Copy the module into Foundry.

    Parameters
    ----------
    folder
        Foundry's user data folder, which holds Config, Data and Logs. Its Data or Data/modules will do too.
    """
    folder = folder.expanduser()
    if not folder.is_dir():
        raise SystemExit(f"{folder} is not a folder. Foundry shows its User Data Path under Configure.")
    if folder.resolve().name == "modules":
        modules = folder
    elif folder.resolve().name == "Data" or ((folder / "modules").is_dir() and not (folder / "Data").is_dir()):
        modules = folder / "modules"
    else:
        modules = folder / "Data" / "modules"
    target = modules / module_files.MODULE_ID
    for name, path in module_files.files().items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target / name)
    print(f"Copied the module to {target}. Restart Foundry and enable Leywarden in your world.")

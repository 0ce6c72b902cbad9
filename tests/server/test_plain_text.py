"""A user's file is the same text however it was saved."""

import os
import subprocess
import sys

import pytest

from leywarden.cli.play import play
from leywarden.plain_text import NotText, decoded


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "1\u20134,Déjà vu\r\n",
        "£5",
        "1,\u00d7",
        "1,ÀÉÎÕÜ ÇÑ",
        "# coding: cp1252\né",
        "1,a\n" * 900 + "é\n" + "b" * 900,
    ],
)
def test_every_encoding_gives_the_same_text(text, encoding):
    assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("data", [b"PK\x03\x04\x14\0\0\0", b"\x89PNG\r\n\x1a\n\x81\x8d"])
def test_other_files_are_refused(data):
    with pytest.raises(NotText, match="not plain text"):
        decoded(data)


SCENARIO = """system = "veylantia"
caster = { class = "wizard", level = "5", name = "Zoë" }
step = [{ do = "cast", spell = "shield" }]
"""


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_scenario_saved_by_windows_is_played(tmp_path, capsys, encoding):
    (path := tmp_path / "scenario.toml").write_text(SCENARIO, encoding, newline="\r\n")

    play(path)

    assert "Zoë" in capsys.readouterr().out


def test_a_name_that_the_terminal_cannot_show_does_not_stop_a_scenario(tmp_path):
    (path := tmp_path / "scenario.toml").write_text(SCENARIO, "utf-8")

    command = [sys.executable, "-m", "leywarden", "play", path]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, text=True)

    assert "Zo\\xeb: Shield" in shown

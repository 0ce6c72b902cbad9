from pathlib import Path

import pytest

from support.playing import play

FOLDER = Path(__file__).parents[2] / "scenarios"


@pytest.mark.parametrize("path", sorted(FOLDER.rglob("*.toml")), ids=lambda path: path.relative_to(FOLDER).as_posix())
def test_scenario_goes_as_it_expects(path):
    text = path.read_text("utf-8")
    assert "expect" in text
    play(text)

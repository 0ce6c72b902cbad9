"""Advantage, a halfling's Luck and a minimum or maximum, rolled and forecast."""

from collections import Counter
from itertools import product

import pytest

from leywarden.plain_text import row_text
from leywarden_rules.dice import DiceCup
from leywarden_rules.engine import forecast
from leywarden_rules.sheet import Bonus
from leywarden_rules.views import Row

LUCKY = Bonus(lucky=True)
LUCKY_HIGH, LUCKY_LOW = Bonus(advantage=1, lucky=True), Bonus(advantage=-1, lucky=True)
RELIABLE = Bonus(minimum=10)


def roll(bonus, faces, size=20):
    left = list(faces)
    return DiceCup(lambda _size: left.pop(0)).check("check", size, bonus, False), left


@pytest.mark.parametrize(
    ("bonus", "faces", "counts", "shown"),
    [
        (LUCKY, [2], 2, "1d20 (2)"),
        (LUCKY, [1, 14], 14, "1d20 (1, 1 rerolled as 14)"),
        (LUCKY, [1, 1], 1, "1d20 (1, 1 rerolled as 1)"),
        (LUCKY_HIGH, [5, 1, 14], 14, "2d20 (5, 1, 1 rerolled as 14, keep highest)"),
        (LUCKY_LOW, [1, 5, 14], 5, "2d20 (1, 5, 1 rerolled as 14, keep lowest)"),
        (LUCKY_LOW, [1, 1, 14], 1, "2d20 (1, 1, 1 rerolled as 14, keep lowest)"),
        (RELIABLE, [1], 10, "1d20 (1, counts as 10)"),
        (RELIABLE, [11], 11, "1d20 (11)"),
        (Bonus(maximum=15), [20], 15, "1d20 (20, counts as 15)"),
        (Bonus(lucky=True, minimum=10), [1, 3], 10, "1d20 (1, 1 rerolled as 3, counts as 10)"),
    ],
)
def test_the_face_that_counts(bonus, faces, counts, shown):
    rolled, unused = roll(bonus, faces)
    assert (rolled.value, unused) == ((counts, counts), [])
    assert row_text(Row("Check", rolled.dice, total=counts)) == f"Check [{shown} = {counts}]"


@pytest.mark.parametrize("size", [3, 20])
@pytest.mark.parametrize("advantage", [-1, 0, 1])
@pytest.mark.parametrize("lucky", [False, True])
@pytest.mark.parametrize("bounds", [(None, None), (10, None), (2, 15)])
def test_the_forecast_matches_every_way_that_three_dice_can_fall(size, advantage, lucky, bounds):
    bonus = Bonus(advantage=advantage, lucky=lucky, minimum=bounds[0], maximum=bounds[1])
    ways = Counter(roll(bonus, faces, size)[0].value for faces in product(range(1, size + 1), repeat=3))
    expected = {value: count / size**3 for value, count in ways.items()}
    assert dict(forecast._checks(size, bonus)) == pytest.approx(expected, abs=1e-12)

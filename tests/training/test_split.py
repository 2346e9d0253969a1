from datetime import date, timedelta

import pytest

from knockon.errors import UserError
from knockon.training.split import choose_split


def days(count, first=date(2024, 9, 1)):
    return [first + timedelta(days=step) for step in range(count)]


@pytest.mark.parametrize(
    ("count", "given", "expected"),
    [
        (8, {}, (6, 7)),
        (3, {}, (1, 2)),
        (30, {}, (22, 26)),
        (8, {"train_until": date(2024, 9, 4)}, (4, 5)),
        (8, {"validate_until": date(2024, 9, 8)}, (7, 8)),
    ],
)
def test_the_default_split(count, given, expected):
    split = choose_split(days(count), **given)
    assert (split.train_until.day, split.validate_until.day) == expected


@pytest.mark.parametrize(
    "given",
    [{"train_until": date(2024, 8, 1)}, {"train_until": date(2024, 9, 8)}, {"validate_until": date(2024, 9, 1)}],
)
def test_a_split_with_an_empty_part_is_refused(given):
    with pytest.raises(UserError, match="no day is left"):
        choose_split(days(8), **given)

from datetime import datetime

import pytest

from knockon.live.arguments import parse_time


@pytest.mark.parametrize(
    "text",
    [
        "2024-09-08T18:00",
        "2024-09-08 18:00 UTC",
        "2024-09-08t18:00:59z",
        "2024-09-08 14:00-04:00",
        "2024-09-08 11:00 pdt",
    ],
)
def test_a_moment_as_people_type_it(text):
    assert parse_time(text) == datetime(2024, 9, 8, 18)

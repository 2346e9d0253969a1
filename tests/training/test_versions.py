from datetime import date, timedelta

from knockon.models.two_stage.config import TwoStageConfig
from knockon.training.split import Split, data_end
from knockon.training.versions import Version, versions_for
from tests.support import make_home

QUICK = TwoStageConfig(tuning_trials=0)


def days(count, first=date(2024, 9, 1)):
    return [first + timedelta(days=step) for step in range(count)]


def test_a_day_is_scored_by_the_newest_data_that_ends_before_it(tmp_path):
    home, day = make_home(tmp_path), days(10)
    for name, validate_until, last_day in (("old", 1, 5), ("retrained", 5, 5), ("backfilled", 2, 3)):
        version = Version(home, "two_stage", name)
        version.write_metadata(
            Split(day[0], day[0], day[validate_until], day[last_day]), QUICK, data_end(day[validate_until])
        )
        version.put_in_service()
    chosen = versions_for(home, "two_stage", day[:8])
    assert [each in chosen and chosen[each].name for each in day[:8]] == [
        False,
        False,
        "old",
        "backfilled",
        "backfilled",
        "backfilled",
        "retrained",
        "retrained",
    ]

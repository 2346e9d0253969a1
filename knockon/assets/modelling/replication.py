"""Fill `replication`: each published figure, beside ours under the paper's protocol and ours point-in-time."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.assets.modelling import contests
from knockon.assets.modelling.comparison import store
from knockon.assets.modelling.published import PUBLISHED, Figures
from knockon.assets.modelling.rows import OFFERED
from knockon.assets.modelling.split import Split
from knockon.assets.months import month_of
from knockon.assets.schema import FLIGHTS, REPLICATION, ROTATIONS, WEATHER_HOURLY
from knockon.assets.storage.engine import connect, query
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError
from knockon.models.evaluation import evaluate

TEST_SHARE, VALIDATION_SHARE = 0.2, 0.1
FEWEST_LEGS = 500


def replicate(home: Home, paper: str, split: Split) -> None:
    horizon = home.settings.horizons_min[0]
    if paper == "absorbscore":
        result = contests.absorbscore(home, split, horizon)
        honest, hindsight = _figures(result.scored, result.thresholds), _absorbscore_protocol(home, split)
    else:
        own = PUBLISHED[paper]
        is_own = str(split.validate_until) == own.validate_until and split.last_day >= own.test_periods[-1][1]
        periods = list(own.test_periods) if is_own else [split.test_days]
        honest, hindsight = (
            _figures(result.scored, []) for result in contests.tft_dcp(home, split, periods, horizon, True)
        )
    about = {"paper": paper, "horizon_min": horizon, "first_day": split.first_day, "last_day": split.last_day}
    rows = [
        about
        | dict(zip(("contender", "slice", "metric"), key, strict=True))
        | {"published_value": value, "hindsight_value": hindsight.get(key), "point_in_time_value": honest.get(key)}
        for key, value in PUBLISHED[paper].figures.items()
    ]
    store(home, REPLICATION, paper, rows)


def _absorbscore_protocol(home: Home, split: Split) -> Figures:
    """Section IV-F: a random fifth of all the flights is the test."""
    from knockon.models.two_stage.comparison import hold_contest

    config = home.settings.two_stage
    with connect(home, row_limit=int(config.comparison_rows / (1 - TEST_SHARE - VALIDATION_SHARE))) as db:
        for table in (FLIGHTS, ROTATIONS, WEATHER_HOURLY):
            Slice.of(home, table, month_of(split.first_day), month_of(split.last_day)).bind(db)
        rows = db.sql(query("modelling/hindsight_rows")).to_arrow_table()
    if rows.num_rows < FEWEST_LEGS:
        raise UserError(
            f"the paper's protocol needs {FEWEST_LEGS} legs with a known inbound, and these months have {rows.num_rows}"
        )
    # The rows come in the order of their hashes, which is a random one.
    ends = np.cumsum([TEST_SHARE * rows.num_rows, VALIDATION_SHARE * rows.num_rows]).astype(int)
    test, validation, training = rows[: ends[0]], rows[ends[0] : ends[1]], rows[ends[1] :]
    contest = hold_contest(training, validation, test, [name for name in OFFERED if name in rows.column_names], config)
    truth = {"dep_delay_min": test["dep_delay_min"], "event": pa.nulls(test.num_rows, pa.string())}
    return _figures(
        {name: pa.table(truth | contests.at_half(chance)) for name, chance in contest.p_late.items()},
        contest.thresholds,
    )


def _figures(scored: dict[str, pa.Table], thresholds: list[dict[str, Any]]) -> Figures:
    """Swapped legs stay in, as they do in the papers."""
    is_event = pc.field("event").is_valid()
    found = {
        (name, part, metric): value
        for name, rows in scored.items()
        for part, chosen in (
            ("all", rows),
            ("period=normal", rows.filter(~is_event)),
            ("period=extreme", rows.filter(is_event)),
        )
        for metric, value in evaluate(chosen).items()
    }
    return found | {
        (row["contender"], f"threshold={row['choice']}", metric): row[metric] for row in thresholds for metric in row
    }

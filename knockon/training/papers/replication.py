"""Fill `replication`: each published figure, beside ours under the paper's protocol and ours point-in-time."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.errors import UserError
from knockon.models.evaluation import evaluate
from knockon.models.tft_dcp.config import AS_PUBLISHED
from knockon.months import month_of
from knockon.schema import FLIGHTS, ROTATIONS, WEATHER_HOURLY
from knockon.schema.evaluation import REPLICATION
from knockon.schema.inputs import PAPER_INPUT_NAMES
from knockon.storage.database import connect, fetch_table
from knockon.storage.home import Home
from knockon.storage.partitions import bind_months
from knockon.training.papers import baselines
from knockon.training.papers.baselines import TARGET
from knockon.training.papers.comparison import storing
from knockon.training.papers.paper_weather import with_papers_gap_rule
from knockon.training.papers.published import PAPERS, Figures
from knockon.training.split import Split

TEST_SHARE, VALIDATION_SHARE = 0.2, 0.1
FEWEST_LEGS = 500


def replicate(home: Home, paper: str, split: Split) -> None:
    horizon, published = home.settings.horizons_min[0], PAPERS[paper]
    store = storing(home, paper, split)
    with with_papers_gap_rule(home, split) as papers_home:
        point_in_time, hindsight = _both_figures(papers_home, paper, split, horizon)
    labels = {"paper": paper, "horizon_min": horizon, "first_day": split.first_day, "last_day": split.last_day}
    rows = [
        labels
        | dict(zip(("contender", "slice", "metric"), key, strict=True))
        | {
            "published_value": value,
            "hindsight_value": hindsight.get(key),
            "point_in_time_value": point_in_time.get(key),
        }
        for key, value in published.figures.items()
    ]
    store(REPLICATION, rows)


def _both_figures(home: Home, paper: str, split: Split, horizon: int) -> tuple[Figures, Figures]:
    """Point-in-time, and with the paper's hindsight."""
    if paper == "absorbscore":
        results = baselines.absorbscore(home, split, horizon)
        return _figures(results.scored, results.thresholds), _absorbscore_protocol(home, split)
    published = PAPERS[paper]
    has_papers_dates = (
        str(split.validate_until) == published.validate_until and split.last_day >= published.test_periods[-1][1]
    )
    periods = list(published.test_periods) if has_papers_dates else [split.test_days]
    settings = home.settings.model_copy(update={"tft_dcp": replace(home.settings.tft_dcp, **AS_PUBLISHED)})
    point_in_time, hindsight = baselines.tft_dcp(
        Home(home.root, settings), split, periods, horizon, with_hindsight=True
    )
    return _figures(point_in_time.scored, []), _figures(hindsight.scored, [])


def _absorbscore_protocol(home: Home, split: Split) -> Figures:
    """The paper's section IV-F: a random fifth of all the flights is the test."""
    from knockon.models.two_stage.comparison import compare

    config = home.settings.two_stage
    with connect(home) as db:
        bind_months(db, home, (FLIGHTS, ROTATIONS, WEATHER_HOURLY), month_of(split.first_day), month_of(split.last_day))
        limit = int(config.comparison_rows / (1 - TEST_SHARE - VALIDATION_SHARE))
        rows = fetch_table(db, "training/hindsight_rows", row_limit=limit)
    if rows.num_rows < FEWEST_LEGS:
        raise UserError(
            f"the paper's protocol needs {FEWEST_LEGS} legs with a known inbound, and these months have {rows.num_rows}"
        )
    # The rows come in the order of their hashes, which is a random order.
    ends = np.cumsum([TEST_SHARE * rows.num_rows, VALIDATION_SHARE * rows.num_rows]).astype(int)
    test, validation, training = rows[: ends[0]], rows[ends[0] : ends[1]], rows[ends[1] :]
    inputs = [name for name in PAPER_INPUT_NAMES if name in rows.column_names]
    comparison = compare(training, validation, test, inputs, TARGET, config)
    outcomes = {"delay_min": test["delay_min"], "event": pa.nulls(test.num_rows, pa.string())}
    scored = {
        name: pa.table(outcomes | baselines.with_threshold_of_half(chance))
        for name, chance in comparison.p_late.items()
    }
    return _figures(scored, comparison.thresholds)


def _figures(scored: dict[str, pa.Table], thresholds: list[dict[str, Any]]) -> Figures:
    """Swapped legs stay in, as they do in the papers."""
    is_event = pc.field("event").is_valid()
    slices = {"all": pc.scalar(True), "period=normal": ~is_event, "period=extreme": is_event}
    figures = {
        (name, slice_name, metric): value
        for name, rows in scored.items()
        for slice_name, is_chosen in slices.items()
        for metric, value in evaluate(rows.filter(is_chosen), TARGET).items()
    }
    return figures | {
        (row["contender"], f"threshold={row['choice']}", metric): row[metric] for row in thresholds for metric in row
    }

"""Notes on a live forecast's model, and on what it had to do without."""

from datetime import datetime
from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.models.default.examples import FEW_DAYS
from knockon.storage.database import fetch_rows, fetch_table
from knockon.training.versions import Version

if TYPE_CHECKING:
    from knockon.models.default.model import DefaultModel

MOST_NAMES = 10
OLD_AFTER_DAYS = 120  # BTS's delay alone makes the newest model up to three months old
NOTED_COLUMNS = (
    "origin",
    "dest",
    "tail",
    "status",
    "horizon_min",
    "prev1_state",
    "warning",
    "origin_weather_age_min",
    "origin_taf_age_min",
)
# By column of live/missing_inputs.sql.
WORDING = {
    "without_tail": "have no tail, so nothing is known of their aircraft",
    "without_earlier_leg": "have an aircraft with no earlier leg in the file or the warehouse",
    "without_weather": "have no weather at their origin, and are forecast without it (see --fetch-weather)",
    "with_old_weather": "have no report at their origin from the past two hours, so their weather is old or filled in "
    "(see --fetch-weather)",
    "without_taf": "are due within 24 hours, and have no TAF for their origin (see --fetch-weather)",
    "with_old_taf": "have a TAF for their origin that is over eight hours old (see --fetch-weather)",
    "overdue": "are overdue, so their forecast starts from the wait so far",
    "beyond_horizon": "are further ahead than the model's longest horizon, and are forecast as at that horizon",
}
# By an input that tells whether the model reads a kind of weather: its name, and the counts that are about it.
WEATHER_NOTES = {
    "origin_weather_age_min": ("weather reports", ("without_weather", "with_old_weather")),
    "origin_taf_severity": ("TAFs", ("without_taf", "with_old_taf")),
}


def listed(names: list[str]) -> str:
    return ", ".join([*names[:MOST_NAMES], "..."] if len(names) > MOST_NAMES else names)


def model_notes(version: Version, model: DefaultModel, as_of: datetime) -> list[str]:
    split, notes = version.split, []
    age, days = (as_of.date() - split.validate_until).days, (split.validate_until - split.first_day).days + 1
    if age > OLD_AFTER_DAYS:
        notes.append(
            f"the model is old: its data ends on {split.validate_until}, {age:,} days earlier. Train one on newer "
            "months with `knockon run`"
        )
    if days < FEW_DAYS:
        notes.append(f"the model learned from only {days} days, so it may never have seen a day like this one")
    if not model.en_route:
        notes.append("the model has not learned arrivals: train one on flights that have them with `knockon run`")
    return notes


def input_notes(db: DuckDBPyConnection, rows: pa.Table, model: DefaultModel) -> list[str]:
    db.register("forecast_rows", rows.select(NOTED_COLUMNS))
    [counts] = fetch_table(db, "live/missing_inputs", longest_horizon_min=model.blend.horizons_min[-1]).to_pylist()
    notes = []
    for name, (what, counted) in WEATHER_NOTES.items():
        if name not in model.inputs.names:
            counts |= dict.fromkeys(counted, 0)
            if rows[name].null_count < rows.num_rows:
                notes.append(
                    f"the model learned without {what}, so it does not use today's: train one on months with them"
                )
    notes += [f"{count:,} of {rows.num_rows:,} flights {WORDING[name]}" for name, count in counts.items() if count]

    carriers = sorted(set(rows["carrier"].unique().to_pylist()) - set(model.inputs.categories["carrier"]))
    airports = [code for (code,) in fetch_rows(db, "live/airports_without_departures")]
    unknown = {"the model has never seen carrier(s)": carriers, "no departure is known from airport(s)": airports}
    for what, names in unknown.items():
        if names:
            notes.append(f"{what} {listed(names)}; their forecasts rest on the other inputs")
    return notes

"""Notes on what a live forecast had to do without."""

from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.storage.database import fetch_rows, fetch_table

if TYPE_CHECKING:
    from knockon.models.default.model import DefaultModel

MOST_NAMES = 10
# By column of live/missing_inputs.sql.
WORDING = {
    "without_tail": "have no tail, so nothing is known of their aircraft",
    "without_earlier_leg": "have an aircraft with no earlier leg in the file or the warehouse",
    "without_weather": "have no weather at their origin, and are forecast without it (see --source)",
    "overdue": "are overdue, so their forecast starts from the wait so far",
    "beyond_horizon": "are further ahead than the model's longest horizon, and are forecast as at that horizon",
}


def input_notes(db: DuckDBPyConnection, rows: pa.Table, model: DefaultModel) -> list[str]:
    db.register("forecast_rows", rows)
    [counts] = fetch_table(db, "live/missing_inputs", longest_horizon_min=model.blend.horizons_min[-1]).to_pylist()
    if "origin_weather_age_min" not in model.inputs.names:
        del counts["without_weather"]  # the model was trained without weather
    notes = [f"{count:,} of {rows.num_rows:,} flights {WORDING[name]}" for name, count in counts.items() if count]

    carriers = sorted(set(rows["carrier"].unique().to_pylist()) - set(model.inputs.categories["carrier"]))
    airports = [code for (code,) in fetch_rows(db, "live/airports_without_departures")]
    unknown = {"the model has never seen carrier(s)": carriers, "no departure is known from airport(s)": airports}
    for what, names in unknown.items():
        if names:
            shown = [*names[:MOST_NAMES], "..."] if len(names) > MOST_NAMES else names
            notes.append(f"{what} {', '.join(shown)}; their forecasts rest on the other inputs")
    return notes

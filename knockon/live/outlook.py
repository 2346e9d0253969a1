"""A live forecast's outlook for each airport and hour, from the current hour on."""

import pyarrow as pa
import pyarrow.compute as pc

from knockon.live.forecast import LiveForecast
from knockon.live.output import time_zones_table
from knockon.models.default import outlook
from knockon.schema.inputs import TAF_INPUT_NAMES
from knockon.schema.live import LIVE_OUTLOOK
from knockon.storage.database import connect_without_dagster, query, typed_rows


def live_outlook(live: LiveForecast, predictions: pa.Table) -> pa.Table:
    """In the columns of LIVE_OUTLOOK. `predictions` are those of the flights on the gate, with any what-if."""
    pieces = [
        outlook.hourly_rows(rows, outlook.lead_of_hour(rows, pa.scalar(live.as_of)), rows)
        for rows in ([live.settled, predictions] if predictions.num_rows else [live.settled])
    ]
    flights = pa.concat_tables(pieces, promote_options="permissive")
    hours = outlook.outlook(flights.filter(pc.field("horizon_min") > -60), live.model.blend.correlations)
    with connect_without_dagster(live.version.home) as db:
        db.register("airport_hours", hours)
        db.register("time_zones", time_zones_table(live))
        db.register("waiting_flights", live.rows.select(["origin", "sched_dep_utc", *TAF_INPUT_NAMES]))
        return db.sql(typed_rows(LIVE_OUTLOOK, query("live/outlook"))).to_arrow_table()

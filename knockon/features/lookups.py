"""The as-of look-ups that each row of `features` makes."""

from collections.abc import Container
from dataclasses import dataclass

import pyarrow as pa

from knockon.features.timelines import LatestValues, Timeline, WindowAggregates
from knockon.schema.columns import prefixed


@dataclass(frozen=True)
class Lookup:
    """A query's measures by key and time, and the columns of flight_cutoffs.sql that are looked up in them.

    Each result is named after the prefix and the measure. For example, looking up `by_origin` in the weather gives
    `origin_wind_speed_ms`. Only the results that `features` declares, or that its SQL reads, are computed.
    """

    query: str
    key: str  # the query's column that identifies an airport, an aircraft or the like
    prefixes: dict[str, str]  # by column of flight_cutoffs.sql

    def timeline(self, rows: dict[str, pa.Array], wanted: Container[str]) -> Timeline:
        """Structs that have an `until` are intervals to aggregate over. Any other holds the latest values."""
        structs = [column for column in rows.values() if pa.types.is_struct(column.type)]
        if "until" not in structs[0].type.names:
            return LatestValues(rows[self.key], *structs)
        measures = {
            measure
            for struct in structs
            for measure in struct.type.names
            if any(prefixed(prefix, measure) in wanted for prefix in self.prefixes.values())
        }
        used = [struct for struct in structs if not measures.isdisjoint(struct.type.names)]
        return WindowAggregates(rows[self.key], used, measures)


BOTH_ENDS = {"by_origin": "origin", "by_dest": "dest"}
# Look-ups in the same query stand together, so that it runs only once.
LOOKUPS = (
    Lookup("features/departure_traffic", "by_hub", {"by_hub": "hub"}),
    Lookup("features/departure_traffic", "by_airport", BOTH_ENDS | {"by_upline": "upline"}),
    Lookup("features/departure_traffic", "by_carrier", {"by_carrier": "carrier"}),
    Lookup("features/inbound_traffic", "by_hub", {"by_hub": "to_hub"}),
    Lookup("features/inbound_traffic", "by_airport", {"by_origin": "to_origin", "by_dest": "to_dest"}),
    Lookup("features/flight_history", "by_flight_number", {"by_flight_number": "record"}),
    Lookup("features/trailing_means", "by_hub", {"by_hub": "hub", "by_upline_hub": "upline"}),
    Lookup("features/trailing_means", "by_aircraft", {"by_aircraft": "aircraft"}),
    Lookup("features/trailing_means", "by_shift", {"by_shift": "shift"}),
    Lookup("features/route_times", "by_route", {"by_route": "route", "by_route1": "route1", "by_route2": "route2"}),
    Lookup("features/route_times", "by_origin_hour", {"by_origin_hour": "origin_hour"}),
    Lookup("features/route_times", "by_dest_hour", {"by_dest_hour": "dest_hour"}),
    Lookup("features/en_route_traffic", "by_city_pair", {"by_city_pair": "route"}),
    Lookup("features/en_route_traffic", "by_corridor", {"by_corridor": "corridor"}),
    Lookup("features/en_route_traffic", "by_origin", {"by_origin": "from_origin"}),
    Lookup("features/en_route_traffic", "by_dest", {"by_dest": "to_dest"}),
    Lookup("features/peak_capacity", "by_airport", {"by_origin": "origin"}),
    Lookup("features/known_weather", "by_airport", BOTH_ENDS),
)

"""Which timelines there are, and what each cutoff asks of them."""

from collections.abc import Container
from dataclasses import dataclass

import pyarrow as pa

from knockon.assets.features.timelines import States, Timeline, Totals


@dataclass(frozen=True)
class Lookup:
    """The query `source` has entries about subjects. `asking` gives each column of `asked` that names one a role.

    The answers become columns that are named after the role and the measure, such as `origin_wind_speed_ms`.
    """

    source: str
    subject: str
    asking: dict[str, str]

    def build(self, entries: dict[str, pa.Array], wanted: Container[str]) -> Timeline:
        subject = entries[self.subject]
        structs = [column for column in entries.values() if pa.types.is_struct(column.type)]
        if "until" not in structs[0].type.names:
            return States(subject, *structs)
        measures = (measure for struct in structs for measure in struct.type.names)
        needed = {one for one in measures if any(column_name(role, one) in wanted for role in self.asking.values())}
        return Totals(subject, structs, needed)


def column_name(role: str, measure: str) -> str:
    return f"is_{role}_{measure.removeprefix('is_')}" if measure.startswith("is_") else f"{role}_{measure}"


ENDS = {"by_origin": "origin", "by_dest": "dest"}
LOOKUPS = (
    Lookup("traffic", "by_hub", {"by_hub": "hub"}),
    Lookup("traffic", "by_airport", ENDS | {"by_upline": "upline"}),
    Lookup("traffic", "by_carrier", {"by_carrier": "carrier"}),
    Lookup("inbound_traffic", "by_hub", {"by_hub": "to_hub"}),
    Lookup("inbound_traffic", "by_airport", {"by_origin": "to_origin", "by_dest": "to_dest"}),
    Lookup("records", "by_service", {"by_service": "record"}),
    Lookup("habits", "by_hub", {"by_hub": "hub", "by_upline_hub": "upline"}),
    Lookup("habits", "by_aircraft", {"by_aircraft": "aircraft"}),
    Lookup("habits", "by_shift", {"by_shift": "shift"}),
    Lookup("route_times", "by_route", {"by_route1": "route1", "by_route2": "route2"}),
    Lookup("capacities", "by_airport", {"by_origin": "origin"}),
    Lookup("known_weather", "by_airport", ENDS),
)

"""What a month of each table must satisfy: its declared schema, and the rules over sql/checks/."""

from dataclasses import dataclass
from typing import Literal

from knockon.assets.schema import FEATURES, FLIGHTS, WEATHER, Table


@dataclass(frozen=True)
class Rule:
    column: str
    demand: Literal["present", "absent"] | tuple[float | None, float | None]
    fault: str
    mostly: float = 1


ONE_PER_KEY = Rule("rows_with_key", (1, 1), "repeat a key")

CROSS_CHECKS = {
    FLIGHTS.name: (
        ONE_PER_KEY,
        Rule("actual_block_min", (1, None), "arrive before they depart"),
        Rule("en_route_delay_min", (-1440, 1440), "have delays that differ by over a day"),
        Rule(
            "arr_clock_error_min",
            (0, 0),
            "have a scheduled arrival clock that disagrees with departure plus block time; are the times local?",
            mostly=0.75,
        ),
    ),
    WEATHER.name: (
        ONE_PER_KEY,
        Rule(
            "values_in_wrong_units", "absent", "hold impossible values; is a column in other units than the pressure?"
        ),
    ),
    FEATURES.name: (
        ONE_PER_KEY,
        Rule("cutoff_error_min", (0, 0), "have a cutoff that is not departure minus horizon"),
        Rule("inbound_seen_ahead_min", (None, 0), "know of an arrival after their cutoff"),
    ),
}


def rules_for(table: Table) -> list[Rule]:
    return [
        *(Rule(column.name, "present", "have no value") for column in table.columns if column.is_required),
        *(
            Rule(column.name, column.bounds, "are outside {} to {}".format(*column.bounds))
            for column in table.columns
            if column.bounds
        ),
        *CROSS_CHECKS[table.name],
    ]

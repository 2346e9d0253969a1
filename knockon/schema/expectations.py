"""What a month of a table must satisfy before it is stored. Columns that the table lacks come from sql/checks/."""

from dataclasses import dataclass, replace
from typing import Literal

from knockon.schema import FEATURES, FLIGHTS, WEATHER, WEATHER_FORECASTS, Table

Range = tuple[float | None, float | None]


@dataclass(frozen=True)
class Expectation:
    column: str
    condition: Literal["not null", "null"] | Range
    failure: str  # completes "3 of 100 rows ..."
    mostly: float = 1  # the share of rows that must meet it

    @property
    def rule(self) -> str:
        """In plain words, without the hint that a failure adds."""
        allowed = "No rows" if self.mostly == 1 else f"At most {1 - self.mostly:.0%} of rows"
        return f"{allowed} {self.failure.partition(';')[0]}"


def _declared(table: Table) -> list[Expectation]:
    """The table's required columns have values, and its key is unique."""
    required = [Expectation(column.name, "not null", "are blank") for column in table.columns if column.is_required]
    return [*required, Expectation("rows_with_key", (1, 1), "repeat a key")]


def _within_bounds(table: Table) -> list[Expectation]:
    return [
        Expectation(name, (low, high), f"are outside {low} to {high}") for name, (low, high) in table.bounds.items()
    ]


MEASURED_IN_UNITS = ("temperature_c", "humidity_pct", "wind_speed_ms", "visibility_km", "precipitation_mm")
WRONG_UNITS = "hold impossible values; is the column in other units than the pressure?"
WRONG_DATES = "start long before their issue, or long after; has a spreadsheet changed the dates?"
WRONG_CLOCKS = "have a scheduled arrival clock that disagrees with departure plus block time; are the times local?"

EXPECTATIONS = {
    FLIGHTS.name: [
        *_declared(FLIGHTS),
        *_within_bounds(FLIGHTS),
        Expectation("actual_block_min", (1, None), "arrive before they depart"),
        Expectation("en_route_delay_min", (-1440, 1440), "have delays that differ by over a day"),
        Expectation("arr_clock_error_min", (0, 0), WRONG_CLOCKS, mostly=0.75),
    ],
    # Cleaning has already blanked the stored values that are out of bounds, so the reported ones are checked.
    WEATHER.name: [
        *_declared(WEATHER),
        *(Expectation(f"reported_{name}", WEATHER.bounds[name], WRONG_UNITS) for name in MEASURED_IN_UNITS),
    ],
    # Forecasters mistype a few groups. Features ignore one that lies outside its TAF, and hold values to a range.
    WEATHER_FORECASTS.name: [
        *_declared(WEATHER_FORECASTS),
        *(replace(each, mostly=0.98) for each in _within_bounds(WEATHER_FORECASTS)),
        Expectation("start_after_issue_hours", (-12, 36), WRONG_DATES, mostly=0.98),
    ],
    FEATURES.name: [
        *_declared(FEATURES),
        *_within_bounds(FEATURES),
        Expectation("unexpected_cutoff_utc", "null", "have a cutoff that is no horizon before their flight is due"),
        Expectation("wait_after_cutoff_min", (1, None), "are about a flight that had left or been cancelled by then"),
        Expectation("inbound_seen_ahead_min", (None, 0), "know of an arrival after their cutoff"),
    ],
}

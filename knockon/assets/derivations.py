"""The tables that are SQL over other tables: what each reads, and how many months back."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from knockon.assets.checks.rules import CROSS_CHECKS
from knockon.assets.checks.suites import audit
from knockon.assets.months import shift
from knockon.assets.schema import (
    AIRPORT_STATUS,
    EXTREME_EVENTS,
    FEATURES,
    FLIGHTS,
    QUALITY_WARNINGS,
    REJECTED_FLIGHTS,
    ROTATIONS,
    WEATHER,
    WEATHER_HOURLY,
    Table,
)
from knockon.assets.sources.airports import airports_digest, airports_table
from knockon.assets.storage.engine import connect, query, run_steps
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import WHOLE, Partition, Slice


@dataclass(frozen=True)
class Derivation:
    table: Table
    look_back: Mapping[Table, int]  # the first input decides which months exist
    steps: tuple[str, ...]
    uses_horizons: bool = False

    def affected(self, home: Home, months: list[str]) -> list[str]:
        return in_reach(home, next(iter(self.look_back)), months)

    def build(self, home: Home, month: str) -> bool:
        """Whether the month was rebuilt."""
        partition = Partition(home, self.table, month)
        with partition.lock():
            inputs = [
                Slice.of(home, table) if month == WHOLE else Slice.trailing(home, table, month, back)
                for table, back in self.look_back.items()
            ]
            variables = {"month": month} | ({"horizons_min": home.settings.horizons_min} if self.uses_horizons else {})
            logic = [query(step) for step in ("macros", *self.steps)]
            recipe = digest([source.digest for source in inputs], variables, logic, self.table, airports_digest())
            if partition.is_made_from(recipe):
                return False
            with connect(home, **variables) as db:
                db.register("airports", airports_table())
                for source in inputs:
                    source.bind(db)
                run_steps(db, *self.steps[:-1])
                check = partial(audit, db, partition) if self.table.name in CROSS_CHECKS else None
                partition.write(db, query(self.steps[-1]), recipe, check)
        return True


def in_reach(home: Home, table: Table, months: list[str]) -> list[str]:
    """The stored months among these and the ones that look back into them, so that any order gives the same tables."""
    reach = {shift(month, ahead) for month in months for ahead in range(REACH_MONTHS + 1)}
    return [month for month in Slice.of(home, table).months if month in reach]


def _features(*steps: str) -> tuple[str, ...]:
    return tuple(f"features/{step}" for step in steps)


REACH_MONTHS = 2  # features look back one month into airport_status, which looks back one itself
GAPS = ("weather_hours", "weather_gaps")

MONTHLY = (
    Derivation(WEATHER_HOURLY, {WEATHER: 0}, _features(*GAPS, "weather_hourly")),
    Derivation(ROTATIONS, {FLIGHTS: 1}, _features("legs", "rotations")),
    Derivation(AIRPORT_STATUS, {FLIGHTS: 1}, _features("legs", "airport_status")),
    Derivation(
        FEATURES,
        {FLIGHTS: 1, AIRPORT_STATUS: 1, WEATHER: 0},
        _features(
            *GAPS, "known_weather", "legs", "traffic", "records", "planned", "cutoffs", "latest_entries", "features"
        ),
        uses_horizons=True,
    ),
    Derivation(
        QUALITY_WARNINGS, {FLIGHTS: 1, REJECTED_FLIGHTS: 0, ROTATIONS: 1, WEATHER: 1}, ("marts/quality_warnings",)
    ),
)
EVENTS = Derivation(EXTREME_EVENTS, {FLIGHTS: 0, WEATHER: 0}, ("marts/extreme_events",))

"""How a table is declared. Comments, the data dictionary, stored types and schema checks all come from this."""

from dataclasses import dataclass
from enum import StrEnum


class Known(StrEnum):
    """When a value becomes known."""

    SCHEDULE = "with the schedule"
    OFF_BLOCK = "at off-block"
    WHEELS_OFF = "at wheels-off"
    ON_BLOCK = "at on-block"
    REPORT = "at the report's time"
    HOUR = "at the start of the hour"
    CUTOFF = "at the cutoff"
    HINDSIGHT = "in hindsight"


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    known: Known
    meaning: str
    unit: str = ""
    bounds: tuple[float, float] | None = None
    is_required: bool = False
    is_published: bool = True

    @property
    def comment(self) -> str:
        return f"{self.meaning}.{f' Unit: {self.unit}.' if self.unit else ''} Known {self.known}."


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    order: tuple[str, ...] = ()
    published_rows: str = "true"
    code_version: int = 1  # raise it when a change of logic can change the table's rows

    @property
    def signature(self) -> tuple[object, ...]:
        """What a stored file must agree with to be up to date. Descriptions are left out."""
        return self.name, self.code_version, [(column.name, column.type) for column in self.columns]

    @property
    def published(self) -> list[Column]:
        return [column for column in self.columns if column.is_published]


FLIGHT_KEY = (
    Column("flight_date", "date", Known.SCHEDULE, "Local date of the scheduled departure", is_required=True),
    Column("carrier", "varchar", Known.SCHEDULE, "Operating carrier's two-character code", is_required=True),
    Column("flight_number", "integer", Known.SCHEDULE, "Operating carrier's flight number", is_required=True),
    Column("origin", "varchar", Known.SCHEDULE, "Departure airport's code", is_required=True),
    Column("dest", "varchar", Known.SCHEDULE, "Scheduled arrival airport's code", is_required=True),
)
KEY = tuple(column.name for column in FLIGHT_KEY)
SCHED_DEP = Column("sched_dep_utc", "timestamp", Known.SCHEDULE, "Scheduled departure", "UTC", is_required=True)
HORIZON = Column("horizon_min", "integer", Known.SCHEDULE, "Lead time before scheduled departure", "minutes")
MONTH = Column("month", "varchar", Known.SCHEDULE, "Month, as YYYY-MM")
AIRPORT = Column("airport", "varchar", Known.SCHEDULE, "Airport's code", is_required=True)

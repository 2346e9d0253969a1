"""How a table is declared. Comments, the data dictionary, stored types and schema checks all come from this."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum

from knockon.models.traits import InputTraits, Theme


class Known(StrEnum):
    """When a value becomes known."""

    SCHEDULE = "with the schedule"
    OFF_BLOCK = "at off-block"
    WHEELS_OFF = "at wheels-off"
    ON_BLOCK = "at on-block"
    REPORT = "at the report's time"
    ISSUE = "at the TAF's issue"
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
    bounds: tuple[float, float] | None = None  # the lowest and highest possible values
    is_required: bool = False
    is_published: bool = True  # false for a column that the monthly files have and the warehouse leaves out
    traits: InputTraits | None = None  # given for each column that a model may read

    @property
    def comment(self) -> str:
        unit = f" Unit: {self.unit}." if self.unit else ""
        return f"{self.meaning}.{unit} Known {self.known}."


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    _: KW_ONLY
    code_version: int  # raise it whenever a change of logic can change the table's rows
    order: tuple[str, ...] = ("all",)  # of the rows in its files; "all" sorts by every column in turn
    published_rows: str = "true"  # the SQL condition for a row to be in the warehouse
    command: str = "rebuild"  # the command that builds it again

    def command_for(self, months: list[str]) -> str:
        arguments = {"rebuild": [], "score": dict.fromkeys(months[:1] + months[-1:])}.get(self.command, ["FIRST LAST"])
        return " ".join(["knockon", self.command, *arguments])

    @property
    def published(self) -> list[Column]:
        return [column for column in self.columns if column.is_published]

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        return {column.name: column.bounds for column in self.columns if column.bounds}

    @property
    def signature(self) -> tuple[object, ...]:
        """What a stored file must have been made with to be up to date. Descriptions are left out."""
        return self.name, self.code_version, [(column.name, column.type) for column in self.columns]


def hindsight(name: str, type: str, meaning: str, unit: str = "") -> Column:
    return Column(name, type, Known.HINDSIGHT, meaning, unit)


def prefixed(prefix: str, name: str) -> str:
    """A column's name with a prefix, such as `origin`. A boolean keeps `is_` at its start."""
    return f"is_{prefix}_{name.removeprefix('is_')}" if name.startswith("is_") else f"{prefix}_{name}"


def _key_column(name: str, type: str, meaning: str, theme: Theme | None = None) -> Column:
    return Column(name, type, Known.SCHEDULE, meaning, is_required=True, traits=InputTraits(theme) if theme else None)


FLIGHT_KEY = (
    _key_column("flight_date", "date", "Local date of the scheduled departure"),
    _key_column("carrier", "varchar", "Operating carrier's two-character code", Theme.USUAL_PERFORMANCE),
    _key_column("flight_number", "integer", "Operating carrier's flight number"),
    _key_column("origin", "varchar", "Departure airport's code", Theme.SCHEDULE),
    _key_column("dest", "varchar", "Scheduled arrival airport's code", Theme.SCHEDULE),
)
KEY = tuple(column.name for column in FLIGHT_KEY)
SCHED_DEP = Column("sched_dep_utc", "timestamp", Known.SCHEDULE, "Scheduled departure", "UTC", is_required=True)
HORIZON = Column(
    "horizon_min",
    "integer",
    Known.SCHEDULE,
    "Lead time before scheduled departure",
    "minutes",
    traits=InputTraits(Theme.LEAD_TIME),
)
CUTOFF = Column("cutoff_utc", "timestamp", Known.SCHEDULE, "Scheduled departure minus horizon", "UTC", is_required=True)
MONTH = Column("month", "varchar", Known.SCHEDULE, "Month, as YYYY-MM")
AIRPORT = Column("airport", "varchar", Known.SCHEDULE, "Airport's code", is_required=True)

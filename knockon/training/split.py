"""Which days train a model, which validate it, and which it then scores."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from knockon.errors import UserError
from knockon.months import month_of
from knockon.rules import DATA_END_MIN
from knockon.schema import FLIGHTS
from knockon.storage.database import connect_without_dagster, fetch_rows
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

TRAINING_MONTHS = 12  # where no first month is given
HELD_OUT_SHARE = 0.15
MOST_HELD_OUT_DAYS = 31


@dataclass(frozen=True)
class Split:
    first_day: date
    train_until: date
    validate_until: date
    last_day: date

    @property
    def training_days(self) -> tuple[date, date]:
        return self.first_day, self.train_until

    @property
    def validation_days(self) -> tuple[date, date]:
        return self.train_until + timedelta(days=1), self.validate_until

    @property
    def test_days(self) -> tuple[date, date]:
        if self.last_day <= self.validate_until:
            raise UserError(f"no day is left to test on after {self.validate_until}")
        return self.validate_until + timedelta(days=1), self.last_day

    def __str__(self) -> str:
        scored = f"score up to {self.last_day}" if self.last_day > self.validate_until else "no later day to score yet"
        return f"train from {self.first_day} to {self.train_until}, validate up to {self.validate_until}, {scored}"


def data_end(last_day: date) -> datetime:
    """A model whose data ends with this day has learned nothing that became known later than this."""
    return datetime.combine(last_day, time()) + timedelta(days=1, minutes=DATA_END_MIN)


def before_first_cutoff(home: Home, split: Split) -> Split:
    """The days that a model with no holdout model may learn from, so that it can score all of the day after the split.

    Where that leaves too few days, the split is kept, and the rows whose cutoffs lie inside it get no forecast.
    """
    last = split.validate_until - timedelta(days=-(-max(home.settings.horizons_min) // 1440))
    days = [
        day for day in stored_days(home, month_of(split.first_day), month_of(last)) if split.first_day <= day <= last
    ]
    if len(days) < 2:
        return split
    return Split(split.first_day, min(split.train_until, days[-2]), days[-1], split.last_day)


def parse_day(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError as error:
        raise UserError(f"{text!r} is not a day: write it as YYYY-MM-DD, such as 2024-09-05") from error


def stored_days(home: Home, first_month: str, last_month: str) -> list[date]:
    with connect_without_dagster(home) as db:
        PartitionSet.of(home, FLIGHTS, first_month, last_month).bind(db)
        return [day for (day,) in fetch_rows(db, "training/flight_days")]


def choose_split(days: list[date], train_until: date | None = None, validate_until: date | None = None) -> Split:
    """Where a date is not given, the last 15% of the days are scored and the 15% before validate, 31 days at most."""
    if len(days) < (2 if validate_until else 3):
        raise UserError(f"a model needs flights on at least 3 days, and these months have {len(days)}")
    held_out = min(MOST_HELD_OUT_DAYS, max(1, round(HELD_OUT_SHARE * len(days))))
    if validate_until is None:
        later = [day for day in days if day > train_until] if train_until else days[-2 * held_out :]
        validate_until = later[max(1, min(held_out, len(later) // 2)) - 1] if later else days[-1]
    if train_until is None:
        earlier = [day for day in days if day <= validate_until] or days[:1]
        train_until = earlier[max(0, len(earlier) - 1 - min(held_out, len(earlier) // 2))]
    span = f"the flights run from {days[0]} to {days[-1]}"
    if train_until < days[0]:
        raise UserError(f"no day is left to train on up to {train_until}: {span}")
    if not any(train_until < day <= validate_until for day in days):
        raise UserError(f"no day is left to validate on after {train_until} and up to {validate_until}: {span}")
    return Split(days[0], train_until, min(validate_until, days[-1]), days[-1])

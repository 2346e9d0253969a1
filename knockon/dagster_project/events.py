"""Named backfills: a period, the history before it, and a model trained on that history."""

from datetime import date, timedelta

from knockon.months import FIRST_MONTH, as_ranges, month_of, month_range, shift
from knockon.storage.home import Home
from knockon.storage.settings import Event

BUILT_IN_EVENTS = {
    "winter-storm-2024-01": Event(
        first_day=date(2024, 1, 13), last_day=date(2024, 1, 16), description="The TFT-DCP paper's winter storm"
    ),
    "storms-2024-05": Event(
        first_day=date(2024, 5, 28), last_day=date(2024, 5, 29), description="The TFT-DCP paper's wind and hail storms"
    ),
    "disruption-2024-07": Event(
        first_day=date(2024, 7, 18),
        last_day=date(2024, 7, 20),
        description="The TFT-DCP paper's July period, whose peak is the day of the CrowdStrike outage",
    ),
    "history-2019-2023": Event(
        first_day=date(2019, 1, 1),
        last_day=date(2023, 12, 31),
        history_months=0,
        train=False,
        description="The five years that the TFT-DCP paper's retrieval database draws on",
    ),
}


def events_of(home: Home) -> dict[str, Event]:
    return BUILT_IN_EVENTS | home.settings.events


def months_for(event: Event) -> list[str]:
    first = max(FIRST_MONTH, shift(month_of(event.first_day), -event.history_months))
    return month_range(first, month_of(event.last_day))


def last_day_before(event: Event) -> date:
    """The last day to learn from. The day before the event is left out, since its first forecasts are made then."""
    return event.first_day - timedelta(days=2)


def plan_of(event: Event) -> str:
    plan = f"Ingests {as_ranges(months_for(event))}"
    if not event.train:
        return f"{plan}, and trains nothing."
    return (
        f"{plan}, trains every model on the days up to {last_day_before(event)}, and scores the days after that, "
        f"which include the event's {event.first_day} to {event.last_day}."
    )

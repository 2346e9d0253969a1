"""A new version replaces the current one only if it is no worse on recent days."""

from datetime import date, timedelta
from itertools import groupby
from statistics import fmean
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from knockon.assets.modelling.measuring import beside_outcomes
from knockon.assets.modelling.scoring import Scorer
from knockon.assets.modelling.split import Split, stored_days
from knockon.assets.modelling.versions import Version, versions_for
from knockon.assets.months import month_of
from knockon.progress import say

RECENT_DAYS = 7


def offer(version: Version, split: Split, settings: Any, scorer: Scorer) -> str:
    """Put the version in service if it deserves it, and return the verdict."""
    version.describe(split, settings)
    if not version.about.get("set_aside"):
        next_day = split.validate_until + timedelta(days=1)
        current = versions_for(version.home, version.model, [next_day]).get(next_day)
        if current is None or current == version or not (loss := _loss_against(version, current, scorer)):
            version.put_in_service()
            return "in service"
        version.set_aside(loss)
    verdict = f"set aside: {version.about['set_aside']}"
    say(
        f"Note: {version.model} {version.name} is {verdict}. `knockon restore {version.model} "
        f"{version.name}` overrules that"
    )
    return verdict


def _loss_against(version: Version, current: Version, scorer: Scorer) -> str:
    """How the version does worse, if it does, on its last validation days that the other did not train on either."""
    first, last = version.split.validation_days
    held = [day for day in stored_days(version.home, month_of(first), month_of(last)) if first <= day <= last]
    unseen = [day for day in held if day > current.split.validate_until]
    days = (unseen or [day for day in held if day > current.split.train_until])[-RECENT_DAYS:]
    say(f"Comparing {version.model} {version.name} with {current.name} on {days[0]} to {days[-1]}")
    new, old = (_accuracy(each, scorer, days) for each in (version, current))
    faults = [
        f"{name} {new[name]:.4f} against {old[name]:.4f}"
        for name, sign in (("auc", 1), ("mae", -1))
        if name in new and name in old and sign * new[name] < sign * old[name]
    ]
    return f"worse than {current.name} on {days[0]} to {days[-1]} ({', '.join(faults)})" if faults else ""


def _accuracy(version: Version, scorer: Scorer, days: list[date]) -> dict[str, float]:
    """Headline metrics, as means over the horizons."""
    from knockon.models.evaluation import evaluate

    scorer.prepare(version)
    pieces = [found[0] for month, some in groupby(days, month_of) for found in scorer.forecast(version, month, [*some])]
    [(_, scored)] = beside_outcomes(version.home, (days[0], days[-1]), [(version.name, pa.concat_tables(pieces))])
    headline = scored.filter(~pc.field("is_cancelled") & (pc.field("rotation") != "swapped"))
    horizons = headline["horizon_min"].unique().to_pylist()
    found = [evaluate(headline.filter(pc.field("horizon_min") == horizon)) for horizon in horizons]
    return {name: fmean(each[name] for each in found) for name in ("auc", "mae") if all(name in each for each in found)}

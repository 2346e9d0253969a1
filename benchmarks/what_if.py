"""What-ifs and connections against what really happened.

    python -m benchmarks.what_if HOME MOMENT...

At each moment (UTC), the stored flights are forecast as they stood. Each aircraft whose next leg was due within three
hours, and really left at least half an hour later than forecast, has that delay imposed. Its later legs of the next 18
hours are then scored. Connections are drawn between one carrier's flights at an airport, 40 to 90 minutes apart.
"""

import sys
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from knockon.live import forecast
from knockon.live.aircraft import follows
from knockon.live.limits import chances_of_missing
from knockon.live.limits_file import Limit
from knockon.live.replan import name_of, next_named
from knockon.live.what_if import Outcome, Scenario
from knockon.schema import KEY
from knockon.storage import warehouse
from knockon.storage.home import Home

LEAST_SURPRISE_MIN, CONNECTION_MIN, CONNECTIONS = 30, 30, 3000
TRUTH = """
select flight_date, carrier, flight_number, origin, dest, dep_delay_min, dep_utc, arr_utc, is_cancelled, is_swapped
from flights left join rotations using (flight_date, carrier, flight_number, origin, dest)
where flight_date between $day - 1 and $day + 1"""


def with_truth(home: Home, outcome: Outcome) -> pd.DataFrame:
    with warehouse.read(home) as db:
        truth = db.sql(TRUTH, params={"day": outcome.live.as_of.date()}).to_arrow_table().to_pandas()
    return outcome.predictions.to_pandas().merge(truth, "left", list(KEY))


def later_legs(home: Home, before: Outcome) -> pd.DataFrame:
    live, rows = before.live, with_truth(home, before)
    rows["aircraft"], surprise = np.cumsum(~follows(live.rows)), rows.dep_delay_min - rows.delay_p50_min
    is_first = ~follows(live.rows) & (rows.horizon_min <= 180) & ~rows.is_cancelled & (surprise >= LEAST_SURPRISE_MIN)
    firsts = [each for each in np.flatnonzero(is_first) if next_named(live.rows, name_of(live.rows, each)) == each]
    after = Scenario([(name_of(live.rows, each), int(surprise[each])) for each in firsts]).apply(live).predictions
    rows["imposed_p50"], rows["imposed_p_late"] = after["delay_p50_min"].to_numpy(), after["p_late"].to_numpy()
    is_later = rows.aircraft.isin(rows.aircraft[firsts]) & follows(live.rows) & (rows.horizon_min <= 18 * 60)
    rows["legs_later"] = rows.groupby("aircraft").cumcount().clip(upper=3)
    return rows[is_later & ~rows.is_cancelled & (rows.is_swapped != True)]  # noqa: E712 - it may be null


def connections(home: Home, outcome: Outcome) -> pd.DataFrame:
    rows = with_truth(home, outcome).reset_index().query("horizon_min <= 480")
    rows = rows[~rows.duplicated(["carrier", "flight_number", "origin"], keep=False)]
    pairs = rows.merge(rows, left_on=["carrier", "dest"], right_on=["carrier", "origin"], suffixes=("", "_next"))
    gap = (pairs.sched_dep_utc_next - pairs.sched_arr_utc) / timedelta(minutes=1)
    pairs = pairs[gap.between(40, 90) & (pairs["tail"] != pairs.tail_next)]
    pairs = pairs.sample(min(CONNECTIONS, len(pairs)), random_state=0).reset_index(drop=True)
    limits = [
        Limit("connection", *(name_of(outcome.live.rows, each) for each in legs), CONNECTION_MIN, *[None] * 3, str(row))
        for row, legs in enumerate(zip(pairs["index"], pairs.index_next, strict=True))
    ]
    chances = chances_of_missing(outcome, limits).to_pandas()
    is_made = (pairs.dep_utc_next - pairs.arr_utc >= timedelta(minutes=CONNECTION_MIN)) & ~pairs.is_cancelled_next
    return pd.DataFrame({"chance": chances.set_index(chances.label.astype(int)).p_miss, "is_missed": ~is_made})


def main(path: str, *moments: str) -> None:
    home, legs, links = Home.at(path), [], []
    for moment in map(datetime.fromisoformat, moments):
        outcome = Scenario().apply(forecast.from_warehouse(home, moment, moment.date()))
        legs.append(later_legs(home, outcome))
        links.append(connections(home, outcome))
    rows = pd.concat(legs).assign(
        mae_before=lambda each: abs(each.dep_delay_min - each.delay_p50_min),
        mae_imposed=lambda each: abs(each.dep_delay_min - each.imposed_p50),
        median_error=lambda each: each.imposed_p50 - each.dep_delay_min,
        were_late=lambda each: each.dep_delay_min > 15,
    )
    means = dict.fromkeys(("mae_before", "mae_imposed", "p_late", "imposed_p_late", "were_late"), "mean")
    figures = {"tail": "size", **means, "median_error": "median"}
    print(pd.concat([rows, rows.assign(legs_later="all")]).groupby("legs_later").agg(figures).round(2).to_string())
    missed = pd.concat(links)
    bands = pd.cut(missed.chance, [0, 0.05, 0.1, 0.2, 0.5, 1], include_lowest=True)
    print(missed.groupby(bands).agg({"chance": ["size", "mean"], "is_missed": "mean"}).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])

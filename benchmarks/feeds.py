"""What an imperfect feed costs a live forecast, and how good a forecast its similar cases are.

    python -m benchmarks.feeds HOME MOMENT...

At each moment (UTC), the stored flights are written as today's state, whole and with each fault. Each file is forecast
with no flights in the warehouse from its days on. Errors are over the flights that were due within 6 hours and flew.
"""

import sys
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa

from knockon.live import forecast
from knockon.schema import FLIGHTS, KEY
from knockon.storage.database import connect, literal
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet

# By fault, the flights whose departures and whose arrivals have gone unreported, and for how many hours.
FAULTS = {
    "fresh": ("false", "false", 0),
    "no arrivals": ("false", "true", 1000),
    "two hours stale": ("true", "true", 2),
    "the largest carrier silent for two hours": ("carrier = top_carrier", "carrier = top_carrier", 2),
    "the busiest airport silent for two hours": ("origin = top_airport", "dest = top_airport", 2),
}
STATE = """
with days as (
    select *, mode(carrier) over () as top_carrier, mode(origin) over () as top_airport from flights
    where flight_date between $moment::date - 1 and $moment::date + 1
), heard as (
    select *, $moment - to_hours(if({0}, {2}, 0)) as dep_heard, $moment - to_hours(if({1}, {2}, 0)) as arr_heard
    from days
)
select flight_date, carrier, flight_number, origin, dest, tail, strftime(sched_dep_local, '%H%M') as sched_dep_time,
    sched_block_min as crs_elapsed_time, if(dep_utc <= dep_heard, dep_delay_min, null) as dep_delay,
    if(arr_utc <= arr_heard and not is_diverted, arr_delay_min, null) as arr_delay,
    if(dep_utc + to_minutes(taxi_out_min) <= dep_heard, taxi_out_min, null) as taxi_out,
    is_cancelled and sched_dep_utc + interval 1 hour <= dep_heard as cancelled
from heard"""
ERRORS = f"""
select abs(dep_delay_min - delay_p50_min) as error from forecasts join flights using ({", ".join(KEY)})
where not is_cancelled and dep_utc > $moment and flights.sched_dep_utc <= $moment + interval 6 hour"""
CASES_MEASURED = 1000


def errors_by_fault(home: Home, moments: list[datetime]) -> dict[str, np.ndarray]:
    errors = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, connect(home) as db:
        PartitionSet.of(home, FLIGHTS).bind(db)
        for index, moment in enumerate(moments):
            earlier, path = _home_before(home, db, moment, Path(folder) / str(index)), Path(folder) / "today.csv"

            def measured(rows: pa.Table, moment: datetime = moment) -> np.ndarray:
                db.register("forecasts", rows)
                return db.execute(ERRORS, {"moment": moment}).fetchnumpy()["error"]

            for fault, arguments in FAULTS.items():
                db.sql(STATE.format(*arguments), params={"moment": moment}).write_csv(str(path))
                live = forecast.from_file(earlier, path, moment, None)
                errors[fault].append(measured(predictions := live.predictions()))
                if fault == "fresh":
                    chosen = np.arange(0, len(predictions), 1 + len(predictions) // CASES_MEASURED)
                    medians = [np.median(each["dep_delay_min"]) for each in live.similar_cases(chosen, predictions)]
                    sample = predictions.take(chosen)
                    errors["a sample, by the model"].append(measured(sample))
                    by_cases = sample.select(KEY).append_column("delay_p50_min", pa.array(medians))
                    errors["the same, by its similar cases' median"].append(measured(by_cases))
    return {fault: np.concatenate(pieces) for fault, pieces in errors.items()}


def _home_before(home: Home, db, moment: datetime, root: Path) -> Home:
    """The same models and weather, and the flights from before the file's days."""
    earlier = Home(root)
    (earlier.tables / FLIGHTS.name).mkdir(parents=True)
    earlier.models.symlink_to(home.models)
    (earlier.tables / "weather").symlink_to(home.tables / "weather")
    for month in PartitionSet.ending(home, FLIGHTS, f"{moment:%Y-%m}", 2).months:
        days = f"strftime(flight_date, '%Y-%m') = {literal(month)} and flight_date < date {literal(moment.date())} - 1"
        Partition(earlier, FLIGHTS, month).write(db, f"select * from flights where {days}", "")
    return earlier


if __name__ == "__main__":
    found = errors_by_fault(Home.at(sys.argv[1]), [datetime.fromisoformat(each) for each in sys.argv[2:]])
    for name, minutes in found.items():
        print(f"{name}: MAE {minutes.mean():.2f} over {len(minutes):,} flights")

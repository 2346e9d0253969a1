"""What it costs a live forecast when the warehouse ends two months before the file.

    python -m benchmarks.history_gap HOME DAY...

For each stored day, a file of that day and the one before is forecast at several times, by the home's own model,
against the whole warehouse, one cut short, and an empty one.
"""

import sys
import tempfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pyarrow as pa

from knockon.live import forecast
from knockon.models.evaluation import evaluate
from knockon.models.target import DEPARTURE
from knockon.months import month_of, shift
from knockon.schema import FLIGHTS, KEY, ROTATIONS
from knockon.storage.database import connect
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

FILE = """
select flight_date, carrier, flight_number, origin, dest, tail, strftime(sched_dep_local, '%H%M') as sched_dep_time,
    sched_block_min as crs_elapsed_time, dep_delay_min as dep_delay, arr_delay_min as arr_delay,
    taxi_out_min as taxi_out, is_cancelled as cancelled
from flights where flight_date between $day - 1 and $day"""
HOURS = (14, 20)

home, days = Home.at(sys.argv[1]), [date.fromisoformat(day) for day in sys.argv[2:]]
with tempfile.TemporaryDirectory() as folder, connect(home) as db:
    for table in (FLIGHTS, ROTATIONS):
        PartitionSet.of(home, table).bind(db)
    cut = shift(month_of(min(days)), -3)
    for label, last_month in (("whole", None), (f"ending with {cut}", cut), ("empty", "0000-00")):
        partial = Home(Path(folder) / label)
        (partial.root / "tables/flights").mkdir(parents=True)
        (partial.root / "models").symlink_to(home.root / "models")
        for partition in PartitionSet.of(home, FLIGHTS, last=last_month).partitions:
            (partial.root / "tables/flights" / partition.path.name).symlink_to(partition.path)
        pieces = []
        for day in days:
            db.sql(FILE, params={"day": day}).write_csv(f"{folder}/day.csv")
            for hour in HOURS:
                live = forecast.from_file(
                    partial, Path(folder) / "day.csv", datetime.combine(day, time()) + timedelta(hours=hour), None
                )
                keys = {name: live.rows[name] for name in (*KEY, "horizon_min")}
                pieces.append(pa.table(keys | live.model.predict(live.rows, live.logit_offsets)))
        db.register("forecasts", pa.concat_tables(pieces))
        for low, high in ((15, 120), (121, 1440)):
            found = evaluate(
                rows := db.sql(
                    "select forecasts.*, dep_delay_min as delay_min "
                    f"from forecasts join flights using ({', '.join(KEY)}) "
                    f"join rotations using ({', '.join(KEY)}) where is_headline(is_cancelled, is_swapped) "
                    f"and horizon_min between {low} and {high}"
                ).to_arrow_table(),
                DEPARTURE,
            )
            print(
                f"{label}, {low} to {high} min live, {len(rows):,} forecasts: AUC "
                f"{found['auc']:.4f}, MAE {found['mae']:.2f}"
            )

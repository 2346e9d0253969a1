"""The error of each gap-filling rule, found by hiding real reports.

    python benchmarks/weather_gaps.py FOLDER FIRST_MONTH LAST_MONTH AIRPORT

FOLDER holds the LCD files of the airport and of a neighbour. Each rule's candidate comes from the pipeline's own SQL.
"""

import sys
import tempfile
from pathlib import Path

from knockon.cli.printing import print_table
from knockon.dagster_project import launch
from knockon.months import month_range
from knockon.schema import WEATHER
from knockon.schema.weather import MEASURES
from knockon.sources.airports import airports_table
from knockon.storage.database import connect, create_tables
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

PERIOD_HOURS = 53  # shares no factor with 24, so gaps start at every hour of the day
PHASES = range(0, PERIOD_HOURS, 6)
ERRORS = """
select kind, measure, count(*),
    round(avg(abs(last_value - value)), 2), round(avg(abs(linear_value - value)), 2),
    round(avg(abs(history_value - value)), 2), round(avg(abs(neighbour_value - value)), 2)
from hidden_hours
where linear_value is not null and history_value is not null and neighbour_value is not null
group by all order by all
"""


def main(folder: str, first: str, last: str, airport: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Home.at(scratch)
        launch.ingest(home, month_range(first, last), Path(folder))
        with connect(home, airport=airport, weather_gaps="best") as db:
            db.register("airports", airports_table())
            db.execute(f"create table weather as {PartitionSet.of(home, WEATHER).select} where not is_margin")
            create_tables(db, "features/weather_hours")
            db.execute(
                "create table truth as from weather_hours unpivot (value for measure in "
                f"({', '.join(measure.name for measure in MEASURES)})) where airport = getvariable('airport')"
            )
            db.execute("alter table weather rename to reports")
            for number, (length, phase) in enumerate((length, phase) for length in (2, 12) for phase in PHASES):
                hidden = f"((minute_of(observed_utc) + 59) // 60 + {phase}) % {PERIOD_HOURS} < {length}"
                db.execute(
                    "create or replace view weather as from reports where not "
                    f"(airport = getvariable('airport') and {hidden})"
                )
                create_tables(db, "features/weather_hours", "features/weather_gaps")
                kind = "'2 h'" if length == 2 else "if(is_extreme, '12 h, extreme', '12 h, calm')"
                target = "insert into hidden_hours" if number else "create table hidden_hours as"
                db.execute(
                    f"{target} select {kind} as kind, * from weather_gaps "
                    "join (select airport, measure, hour, value from truth) using (airport, measure, hour)"
                )
            print_table(
                ["gap", "measure", "hours", "carry forward", "linear", "history", "neighbour"],
                db.execute(ERRORS).fetchall(),
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

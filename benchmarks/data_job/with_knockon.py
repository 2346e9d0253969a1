"""The steps that the assets call, with their checks and stored tables, and one join over their output."""

from pathlib import Path

from benchmarks.data_job import COLUMNS, HORIZON_MIN, KEY, WEATHER_LIFE_MIN
from knockon.assets import cleaning, derivations
from knockon.assets.months import month_range
from knockon.assets.schema import AIRPORT_STATUS, FLIGHTS, ROTATIONS, WEATHER
from knockon.assets.sources import collect
from knockon.assets.sources.airports import airports, standard_offset_min
from knockon.assets.sources.stations import station_key
from knockon.assets.storage.engine import connect
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice

JOIN = f"""
with legs as (
    select *, sched_dep_utc - interval {HORIZON_MIN} minute as cutoff
    from flights join rotations using ({", ".join(KEY)})
),
routine as (select * from weather where is_routine),
joined as (
    select legs.*, status.*, if(cutoff - observed_utc <= interval {WEATHER_LIFE_MIN} minute, routine, null) as sky
    from legs
    asof left join routine on origin = routine.airport and cutoff >= observed_utc
    left join airport_status as status on origin = status.airport and date_trunc('hour', sched_dep_utc) = hour_utc
)
select {", ".join(COLUMNS)} from (select *, sky.* from joined)
"""


def run(source: Path, first: str, last: str, out: Path) -> dict:
    home, months = Home.at(out / "home"), month_range(first, last)
    collect.collect_flights(home, months, source)
    for month in months:
        cleaning.build_flights(home, month, replace=False)
    manifests = collect.collect_weather(home, months, source, replace=False)
    for month in months:
        cleaning.build_weather(home, month, replace=False)
        next(each for each in derivations.MONTHLY if each.table is ROTATIONS).build(home, month)
    with connect(home) as db:
        for table in (FLIGHTS, ROTATIONS, AIRPORT_STATUS, WEATHER):
            Slice.of(home, table).bind(db)
        db.sql(JOIN).write_parquet(str(out / "knockon.parquet"))

    files = {station_key(path.stem.split("_")[1]): str(path) for path in source.glob(f"v2/access/{first[:4]}/*.csv")}
    stations = {airport: key for manifest in manifests.values() for airport, key in manifest.stations.items()}
    known = [
        {
            "origin": code,
            "zone": airport.time_zone,
            "offset": standard_offset_min(code, first),
            "file": files.get(stations.get(code)),
        }
        for code, airport in airports().items()
    ]
    return {"months": months, "airports": known}

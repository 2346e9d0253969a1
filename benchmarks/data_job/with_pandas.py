"""As most users would write it."""

import zipfile
from pathlib import Path

import pandas as pd

from benchmarks.data_job import COLUMNS, FIELDS, HORIZON_MIN, KEY, REPORT, WEATHER_LIFE_MIN

MINUTE, HOUR = pd.Timedelta(minutes=1), pd.Timedelta(hours=1)


def read_month(path: Path) -> pd.DataFrame:
    with zipfile.ZipFile(path) as archive:
        name = next(name for name in archive.namelist() if name.endswith(".csv"))
        return pd.read_csv(archive.open(name), usecols=list(FIELDS), parse_dates=["FlightDate"]).rename(columns=FIELDS)


def read_station(airport: dict) -> pd.DataFrame:
    rows = pd.read_csv(airport["file"], usecols=["DATE", "REPORT_TYPE", *REPORT], dtype=str).query(
        "REPORT_TYPE == 'FM-15'"
    )
    values = {
        field: pd.to_numeric(rows[name].replace("T", "0").str.rstrip("sV"), errors="coerce").astype("float32")
        for name, field in REPORT.items()
    }
    observed = pd.to_datetime(rows.DATE) - airport["offset"] * MINUTE
    return pd.DataFrame(values).dropna(how="all").assign(origin=airport["origin"], observed=observed)


def run(zips: list[Path], airports: list[dict], out: Path) -> None:
    legs = pd.concat(map(read_month, zips)).query("block > 0").merge(pd.DataFrame(airports)[["origin", "zone"]])
    legs = legs.assign(carrier=legs.carrier.str[:2]).drop_duplicates(KEY)
    local = legs.flight_date + pd.to_timedelta(legs.clock // 100 * 60 + legs.clock % 100, unit="m")
    legs["sched_dep_utc"] = pd.concat(
        times.dt.tz_localize(zone, ambiguous=False, nonexistent=HOUR).dt.tz_convert(None)
        for zone, times in local.groupby(legs.zone)
    )
    legs["hour"] = legs.sched_dep_utc.dt.floor("h")

    left = legs.assign(
        hour=(legs.sched_dep_utc + pd.to_timedelta(legs.dep_delay_min, unit="m")).dt.floor("h") + HOUR,
        late=legs.dep_delay_min.clip(lower=0),
    )
    departures = left.groupby(["origin", "hour"]).late.agg(departed="size", delay_past_hour_min="sum")
    status = legs.groupby(["origin", "hour"]).size().to_frame("density").join(departures, how="outer").fillna(0)
    peaks = status.reset_index("origin").groupby("origin").departed.rolling("504h").max()
    status["peak_capacity"] = peaks.where(peaks > 0)

    rows = legs[legs.cancelled == 0].sort_values(["sched_dep_utc", "flight_number"])
    rows["arr_delay"] = rows.arr_delay.fillna(rows.diverted_delay)
    before = rows.groupby(["carrier", "tail"])[["sched_dep_utc", "block", "arr_delay"]].shift()
    since = (rows.sched_dep_utc - before.sched_dep_utc) / MINUTE
    rows["prev_arr_delay_min"] = before.arr_delay.where(since <= 3 * 1440)
    rows["sched_turn_min"] = (since - before.block).where(since <= 3 * 1440)
    rows = rows.join(status, on=["origin", "hour"]).assign(cutoff=rows.sched_dep_utc - HORIZON_MIN * MINUTE)
    if stations := [read_station(airport) for airport in airports if airport["file"]]:
        weather = pd.concat(stations).sort_values("observed").astype({"observed": rows.cutoff.dtype})
        rows = pd.merge_asof(
            rows, weather, left_on="cutoff", right_on="observed", by="origin", tolerance=WEATHER_LIFE_MIN * MINUTE
        )
    rows.reindex(columns=COLUMNS).to_parquet(out, index=False)

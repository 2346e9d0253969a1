"""As an expert would write it: ISA-L inflation in threads, only the needed columns, and one lazy plan."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
from isal import isal_zlib
from polars import col

from benchmarks.data_job import COLUMNS, FIELDS, HORIZON_MIN, KEY, REPORT, WEATHER_LIFE_MIN

MINUTES = ("block", "dep_delay_min", "arr_delay", "diverted_delay", "cancelled")


def read_month(path: Path) -> pl.DataFrame:
    archive = zipfile.ZipFile(path)
    member = archive.open(next(name for name in archive.namelist() if name.endswith(".csv")))
    member._decompressor = isal_zlib.decompressobj(-15)
    kinds = {name: pl.Float32 for name, field in FIELDS.items() if field in MINUTES}
    kinds |= {"FlightDate": pl.Date, "CRSDepTime": pl.Int32, "Flight_Number_Reporting_Airline": pl.Int32}
    rows = pl.read_csv(member.read(), columns=list(FIELDS), infer_schema=False, schema_overrides=kinds).rename(FIELDS)
    return rows.with_columns(col(MINUTES).cast(pl.Int32), col("carrier").str.head(2), col("tail").replace("", None))


def in_utc(flights: pl.DataFrame, zone: str) -> pl.DataFrame:
    local = col("flight_date").cast(pl.Datetime("us")) + pl.duration(
        minutes=col("clock") // 100 * 60 + col("clock") % 100
    )
    # The hour that spring skips is read on winter time.
    moment, hour_before = (
        (local - pl.duration(hours=hours)).dt.replace_time_zone(zone, ambiguous="latest", non_existent="null")
        for hours in (0, 1)
    )
    return flights.with_columns(sched=pl.coalesce(moment, hour_before + pl.duration(hours=1)).dt.epoch("s") // 60)


def read_weather(airports: list[dict]) -> pl.LazyFrame:
    observed = col("DATE").str.to_datetime("%Y-%m-%dT%H:%M:%S").dt.epoch("s") // 60
    values = [
        col(name).replace("T", "0").str.strip_chars_end("sV").cast(pl.Float32, strict=False).alias(field)
        for name, field in REPORT.items()
    ]
    return pl.concat(
        pl.scan_csv(airport["file"], infer_schema=False)
        .filter(col("REPORT_TYPE") == "FM-15")
        .select(*values, origin=pl.lit(airport["origin"], pl.Categorical), observed=observed - airport["offset"])
        .filter(pl.any_horizontal(col(REPORT.values()).is_not_null()))
        for airport in airports
        if airport["file"]
    )


def run(zips: list[Path], airports: list[dict], out: Path) -> None:
    with ThreadPoolExecutor(2) as pool:
        flights = pl.concat(pool.map(read_month, zips))
    zones = pl.DataFrame(airports, infer_schema_length=None).select("origin", "zone")
    parts = flights.filter(col("block") > 0).join(zones, on="origin").partition_by("zone", as_dict=True)
    legs = (
        pl.concat(in_utc(part, zone) for (zone,), part in parts.items())
        .with_columns(col("carrier", "origin", "dest", "tail").cast(pl.Categorical))
        .filter(pl.struct(KEY).hash().is_first_distinct())
        .with_columns(dep=col("sched") + col("dep_delay_min"), hour=col("sched") // 60)
        .lazy()
    )
    departures = (
        legs.drop_nulls("dep")
        .group_by("origin", hour=col("dep") // 60 + 1)
        .agg(departed=pl.len(), delay_past_hour_min=col("dep_delay_min").clip(0).sum())
    )
    status = (
        legs.group_by("origin", "hour")
        .agg(density=pl.len())
        .join(departures, on=["origin", "hour"], how="full", coalesce=True)
        .sort("hour")
        .with_columns(col("departed", "delay_past_hour_min").fill_null(0))
        .with_columns(peak_capacity=col("departed").rolling_max_by("hour", "504i").over("origin").replace(0, None))
    )
    is_linked = (
        (col("tail") == col("tail").shift())
        & (col("carrier") == col("carrier").shift())
        & (col("sched").diff() <= 3 * 1440)
    )
    rows = (
        legs.filter(col("cancelled") == 0)
        .sort(col("carrier", "tail").to_physical(), "sched", "flight_number")
        .with_columns(
            prev_arr_delay_min=pl.when(is_linked).then(pl.coalesce("arr_delay", "diverted_delay").shift()),
            sched_turn_min=pl.when(is_linked).then(col("sched") - (col("sched") + col("block")).shift()),
            sched_dep_utc=pl.from_epoch(col("sched") * 60),
            cutoff=col("sched") - HORIZON_MIN,
        )
        .join(status, on=["origin", "hour"], how="left")
    )
    if any(airport["file"] for airport in airports):
        weather = read_weather(airports).sort("observed")
        rows = rows.sort("cutoff").join_asof(
            weather,
            left_on="cutoff",
            right_on="observed",
            by="origin",
            tolerance=WEATHER_LIFE_MIN,
            check_sortedness=False,
        )
    else:
        rows = rows.with_columns(pl.lit(None, pl.Float32).alias(field) for field in REPORT.values())
    rows.select(COLUMNS).collect().write_parquet(out)

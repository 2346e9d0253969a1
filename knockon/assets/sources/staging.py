"""Parse each raw file once, into Parquet that is named after its content."""

import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.assets.sources.dates import read_days
from knockon.assets.sources.delimited import Sheet, read_rows
from knockon.assets.sources.layouts import BTS
from knockon.assets.sources.stations import Station, describe_stations
from knockon.assets.storage.engine import query, run_steps, save_quickly, scan, set_variables
from knockon.assets.storage.files import (
    code_digest,
    digest,
    file_digest,
    identity,
    is_settled,
    read_json,
    replacing,
    write_json,
)
from knockon.assets.storage.home import Home
from knockon.errors import UserError

READER_CODE = (
    *(f"assets/sources/{name}.py" for name in ("layouts", "delimited", "dates", "staging", "stations")),
    "sql/macros.sql",
    "sql/sources/*.sql",
)


@dataclass(frozen=True)
class Staged:
    id: str
    name: str
    rows_by_month: dict[str, int]
    stations: list[Station] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Staged":
        return cls(
            stored["id"], stored["name"], stored["rows_by_month"], [Station(**one) for one in stored["stations"]]
        )

    def path(self, home: Home) -> Path:
        return home.root / "staged" / f"{self.id}.parquet"


def staged_id(home: Home, sheet: Sheet) -> tuple[str, str]:
    """The name of a sheet's parse, and the digest of its file."""
    file, content = sheet.file, _content_of(home, sheet.file.path)
    return digest(content, file.name, file.member, home.settings.date_order, code_digest(*READER_CODE)), content


def _content_of(home: Home, path: Path) -> str:
    """A year of weather is 2 GB, so a file is hashed again only if the system has seen it change."""
    remembered = read_json(_memo(home, path))
    return str(remembered["content"]) if remembered else file_digest(path)


def _memo(home: Home, path: Path) -> Path:
    return home.root / "staged" / f"{digest(identity(path))}.seen"


def stage(home: Home, db: DuckDBPyConnection, sheet: Sheet) -> Staged:
    file, memo = sheet.file, _memo(home, sheet.file.path)
    is_sure = is_settled(file.path)
    name, content = staged_id(home, sheet)
    if is_sure and not memo.exists():
        write_json(memo, {"content": content})
    about = home.root / "staged" / f"{name}.json"
    if (stored := read_json(about)) and about.with_suffix(".parquet").exists():
        for path in (about, about.with_suffix(".parquet")):
            path.touch()  # in use again, so not to be swept
        return Staged.from_json(stored)

    sheet.layout.require(sheet.header, file.name)
    with replacing(about.with_suffix(".parquet")) as draft:
        select, stations = parse(home, db, sheet, read_rows(sheet), file.name)
        save_quickly(db, select, draft, ["month", "local_time"])
        months = db.execute(f"select month, count(*) from ({scan([draft])}) group by month order by month").fetchall()
    staged = Staged(name, file.name, dict(months), stations)
    _keep_raw(home, file.path, content)
    write_json(about, asdict(staged))
    return staged


def parse(home: Home, db: DuckDBPyConnection, sheet: Sheet, rows: pa.Table, name: str) -> tuple[str, list[Station]]:
    """A query over these rows of text, which stays valid until the next parse, and the stations in them."""
    set_variables(db, source_file=name)
    load_rows(home, db, sheet, rows)
    if sheet.layout is BTS:
        return query("sources/bts_rows"), []
    run_steps(db, "sources/lcd_values", "sources/lcd_stations")
    return query("sources/lcd_reports"), describe_stations(db, sheet.file)


def load_rows(home: Home, db: DuckDBPyConnection, sheet: Sheet, rows: pa.Table) -> None:
    """Fill `file_rows` with the sheet's text, and `file_days` with the date of each spelling in it."""
    db.register("file_rows", rows)
    spellings = db.execute(query("sources/bts_dates" if sheet.layout is BTS else "sources/lcd_dates")).fetchall()
    order = "month-first" if any(is_month_first for _, _, is_month_first in spellings) else home.settings.date_order
    months = {text: month for text, month, _ in spellings if text}
    days = read_days(months, sheet.file.name, order, months)
    if spellings and not days:
        raise UserError(f"{sheet.file.name} has no date that can be read; its first is {min(months, default='')!r}")
    columns = {"day_text": pa.array(days, pa.string()), "day": pa.array(days.values(), pa.date32())}
    db.register("file_days", pa.table(columns))


def _keep_raw(home: Home, path: Path, content: str) -> None:
    kept = home.raw / "imported" / content / path.name
    if not path.is_relative_to(home.root) and not kept.exists():
        with replacing(kept) as draft:
            shutil.copyfile(path, draft)

"""Read anyone's forecasts, from a file or a table, into the columns of `predictions`."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from knockon.errors import UserError
from knockon.rules import LONGEST_HORIZON_MIN
from knockon.schema import KEY
from knockon.schema.predictions import FORECASTS
from knockon.sources.containers import SourceFile
from knockon.sources.dates import date_part, read_days
from knockon.sources.delimited import check_row_count
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.file_format import TextRows
from knockon.sources.flight_fields import PARSERS
from knockon.sources.text_columns import encoded, single_chunk
from knockon.sources.user_tables import layout_of, parsed_column, read_user_table, table_format
from knockon.sources.values import tidy, whole_number
from knockon.storage.home import Home

FIGURES = [column.name for column in FORECASTS if column.type == "double" and column.name != "absorb_score"]
REQUIRED = (*KEY, "horizon_min")
FORMAT = table_format("forecasts", {name: (name,) for name in (*REQUIRED, "model", *FIGURES)}, REQUIRED)
THOUSANDS = r"^\s*-?[1-9]\d?[.,]\d{3}([.,]\d+)?\s*$"
NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:E[-+]?\d+)?) ?(%?)", re.ASCII | re.IGNORECASE)


def read_forecasts(home: Home, source: Path | pa.Table) -> pa.Table:
    text = _rows_of(home, source)
    name, rows = text.file.name, text.rows
    if damaged := next(filter(None, DistinctValues.of(rows, "damaged_line").used().values), None):
        raise UserError(f"{name} has a row with the wrong number of fields, or one cut short: {damaged[:80]!r}")
    figures = {field: _numbers(text, field) for field in FIGURES if field in text.headers}
    if not (figures := {field: values for field, values in figures.items() if not np.isnan(values).all()}):
        raise UserError(f"{name} has no forecast: give one or more of {', '.join(FIGURES)}")
    for field, values in figures.items():
        is_chance = field.startswith("p_")
        if (is_wrong := (values < 0) | (values > 1) if is_chance else np.isinf(values)).any():
            wanted = "a chance from 0 to 1" if is_chance else "a number of minutes"
            raise UserError(f"{name}: {values[is_wrong][0]:g} under {field} is not {wanted}")

    has_forecast = ~np.isnan(np.stack([*figures.values()])).all(axis=0)
    keys = pa.table(_keys(text)).filter(has_forecast)
    if blank := next((field for field in REQUIRED if keys[field].null_count), None):
        raise UserError(f"{name}: {keys[blank].null_count:,} forecast(s) have no {blank}")
    columns = {field: pa.array(values[has_forecast], from_pandas=True) for field, values in figures.items()}
    return pa.table({field: keys[field] for field in keys.column_names} | columns)


def _rows_of(home: Home, source: Path | pa.Table) -> TextRows:
    """The figures of a typed table stay numbers, since millions of them would be slow to turn into text and back."""
    if isinstance(source, Path) and not (source.suffix.lower() == ".parquet" and source.is_file()):
        return read_user_table(home, source, FORMAT)
    file = SourceFile(source if isinstance(source, Path) else Path("predictions"))
    try:
        if isinstance(source, Path):
            check_row_count(file, pyarrow.parquet.read_metadata(source).num_rows)
            source = pyarrow.parquet.ParquetFile(source).read()
    except pa.ArrowException as error:
        raise UserError(f"{file.name} is a damaged Parquet file ({error})") from error
    if not (layout := layout_of(FORMAT, tuple(source.column_names))):
        raise UserError(f"{file.name} needs the columns {', '.join(REQUIRED)}, and a forecast such as p_late")
    layout.check(file.name)
    columns = {}
    for field, index in layout.positions.items():
        column = source.column(index)
        is_number = field in FIGURES and (pa.types.is_floating(column.type) or pa.types.is_integer(column.type))
        columns[field] = column if is_number else encoded(column.cast(pa.string()).fill_null(""))
    headers = {field: layout.header[index] for field, index in layout.positions.items()}
    return TextRows(file, pa.table(columns), headers, home.settings.date_order)


def _keys(text: TextRows) -> dict[str, pa.Array]:
    dates = DistinctValues.of(text.rows, "flight_date").used().map(date_part)
    days = read_days(filter(None, dates.values), text.file.name, text.date_order)

    def horizon(value: str) -> int | None:
        return minutes if (minutes := whole_number(value)) is not None and 0 < minutes <= LONGEST_HORIZON_MIN else None

    parsers = {
        "flight_date": (lambda value: days.get(date_part(value)), "a date", pa.date32()),
        "carrier": (PARSERS["carrier"], "a carrier's code", pa.string()),
        "flight_number": (PARSERS["flight_number"], "a flight number", pa.int32()),
        **dict.fromkeys(("origin", "dest"), (PARSERS["origin"], "an airport's code", pa.string())),
        "horizon_min": (horizon, f"a lead time from 1 to {LONGEST_HORIZON_MIN} minutes", pa.int32()),
        "model": (str, "a name", pa.string()),
    }
    keys = {}
    for field, (parse, what, type) in parsers.items():
        column = parsed_column(text, field, parse, what)
        keys[field] = pa.array(column.values, type).take(column.codes)
    return keys | {"model": keys["model"].fill_null(text.file.path.stem)}


def _numbers(text: TextRows, field: str) -> np.ndarray:
    """NaN where there is none."""
    if not pa.types.is_dictionary(text.rows[field].type):
        return np.asarray(text.rows[field].cast(pa.float64()).to_numpy())
    column = single_chunk(text.rows[field])
    for mark in ".,":
        marked = column.dictionary.filter(pc.match_substring(column.dictionary, mark))
        if pc.all(pc.match_substring_regex(marked, THOUSANDS)).as_py():
            raise UserError(
                f"{text.file.name}: {marked[0].as_py()!r} under {text.headers[field]} could have a decimal mark or a "
                "thousands mark: write the column with no thousands marks"
            )
    try:
        # Nearly every row has its own value, so plain numbers are left to Arrow.
        values = pc.if_else(pc.equal(column.dictionary, ""), None, column.dictionary).cast(pa.float64())
    except pa.ArrowInvalid:
        values = pa.array([_number(each, text, field) for each in column.dictionary.to_pylist()], pa.float64())
    return np.asarray(values.take(column.indices).to_numpy(zero_copy_only=False))


def _number(cell: str, text: TextRows, field: str) -> float | None:
    if (value := tidy(cell)) is None:
        return None
    if not (match := NUMBER.fullmatch(value.replace("\N{MINUS SIGN}", "-"))):
        raise UserError(f"{text.file.name}: {value[:40]!r} under {text.headers[field]} is not a number")
    return float(match[1].replace(",", ".")) / (100 if match[2] else 1)

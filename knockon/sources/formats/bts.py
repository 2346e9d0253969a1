"""BTS on-time records: the monthly zips, the web form's exports, and the small layout of a live schedule.

The rows stay text here, because `rejected_flights` shows a row as it was read. The fields' headers are declared with
that table, in schema/flights.py.
"""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.schema.flights import SOURCE_FIELDS
from knockon.sources.distinct_values import dictionary_encoded
from knockon.sources.file_format import FileFormat, ParsedFile
from knockon.sources.text_files import TextFile
from knockon.storage.database import fetch_table

SCHEDULE_FACTS = {
    "the date (FL_DATE or FlightDate)": (("flight_date",), ("year", "month_number", "day_of_month")),
    "the operating carrier (OP_UNIQUE_CARRIER, Reporting_Airline or carrier)": (("carrier",),),
    "the flight number (OP_CARRIER_FL_NUM, Flight_Number_Reporting_Airline or flight_number)": (("flight_number",),),
    "the origin's code (ORIGIN)": (("origin",),),
    "the destination's code (DEST)": (("dest",),),
    "the scheduled departure (CRS_DEP_TIME)": (("sched_dep_time",),),
    "the scheduled arrival (CRS_ARR_TIME or CRS_ELAPSED_TIME)": (("sched_arr_time",), ("sched_elapsed",)),
}
OUTCOME_FACTS = {
    "the signed delay (DEP_DELAY or DEP_TIME; DEP_DELAY_NEW is clipped at zero)": (("dep_delay",), ("dep_time",)),
}


def parse(db: DuckDBPyConnection, files: Sequence[TextFile], rows: pa.Table) -> list[ParsedFile]:
    """Every row that is not empty, with its day, its month and its file's name."""
    [file] = files
    kept = fetch_table(db, "sources/bts_rows")
    row_indices = kept["row_index"].to_numpy()
    text = {name: rows[name] for name in (*SOURCE_FIELDS, "damaged_line")}
    text["source_file"] = pa.chunked_array([pa.repeat(file.name, rows.num_rows)])
    columns = {name: dictionary_encoded(column).take(row_indices) for name, column in text.items()}
    return [ParsedFile(pa.table(columns | {"day": kept["day"], "month": kept["month"]}))]


BTS = FileFormat(
    name="BTS",
    kind="flights",
    code_version=1,
    fields=SOURCE_FIELDS,
    required={**SCHEDULE_FACTS, **OUTCOME_FACTS},
    dates_query="sources/bts_dates",
    parse=parse,
    generic_fields=("year", "month_number", "day_of_month", "origin", "dest"),
    generic_headers=("carrier", "flight_number", "tail"),
)
# A schedule for a live forecast may have no actual times yet.
SCHEDULE = replace(BTS, required=SCHEDULE_FACTS)

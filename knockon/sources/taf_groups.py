"""The columns that every format of TAFs is parsed into: one row for each group, as it was written."""

from typing import Any

import numpy as np
import pyarrow as pa

from knockon.sources.distinct_values import DistinctValues
from knockon.sources.file_format import ParsedFile
from knockon.sources.lcd_fields import CONDITIONS
from knockon.sources.lcd_files import conditions_of
from knockon.sources.stamps import count_by_month
from knockon.sources.text_columns import TEXT

TIMES = ("issued_utc", "valid_from_utc", "valid_to_utc", "expires_utc")
MEASURES = ("wind_speed_ms", "wind_gust_ms", "wind_direction_deg", "visibility_km", "ceiling_m")
NO_WEATHER = "NSW"

# A null is something that the group does not speak of, and which therefore stays as it was. Where the group says that
# there is none, the gust and the direction are 0, the ceiling is infinite, and the weather is NO_WEATHER.
GROUPS = pa.schema(
    {
        "airport": TEXT,
        **dict.fromkeys(TIMES, pa.timestamp("us")),
        "product": TEXT,  # of two TAFs with one issue time, the one whose product sorts last stands
        "is_amendment": pa.bool_(),
        "kind": TEXT,  # opening, from, becoming, temporary or probable
        "probability_pct": pa.float32(),
        **dict.fromkeys(MEASURES, pa.float32()),
        "present_weather": TEXT,
        **dict.fromkeys(CONDITIONS, pa.bool_()),
    }
)


def parsed_groups(columns: dict[str, Any], weather: DistinctValues, notes: list[str]) -> ParsedFile:
    """`columns` has arrays of all but the weather, with NaN or NaT for null."""
    columns = columns | conditions_of(weather, is_reported=True)
    columns |= {name: columns[name].astype("datetime64[us]") for name in TIMES}
    has_wind = ~np.isnan(columns["wind_speed_ms"])
    for name in ("wind_gust_ms", "wind_direction_deg"):
        columns[name] = np.where(has_wind, np.nan_to_num(columns[name]), np.nan)
    arrays = [
        each if isinstance(each := columns[name], pa.Array) else pa.array(each, from_pandas=True)
        for name in GROUPS.names
    ]
    issued = columns["issued_utc"]
    groups = pa.table(arrays, GROUPS.names).cast(GROUPS, safe=False).take(np.argsort(issued, kind="stable"))
    return ParsedFile(groups, count_by_month(issued), notes=notes)

"""The columns that every weather format is parsed into."""

import pyarrow as pa

from knockon.schema.weather import CONDITIONS, MEASURES
from knockon.sources.text_columns import TEXT

REPORTS = pa.schema(
    {
        "station": TEXT,
        "local_time": pa.timestamp("us"),  # standard time all year
        "utc_ddhhmm": pa.int32(),  # the report's own time group, where it has one
        "is_routine": pa.bool_(),
        "is_synoptic": pa.bool_(),
        **{column.name: pa.float32() if column.type == "float" else pa.bool_() for column in (*MEASURES, *CONDITIONS)},
        "is_trace": pa.bool_(),
        "present_weather": TEXT,
    }
)

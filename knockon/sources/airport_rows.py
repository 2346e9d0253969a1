"""The rows of a table whose `station` column names an airport, as those of METARs and TAFs do."""

import numpy as np
import pyarrow as pa

from knockon.sources.airports import airport_of_station
from knockon.sources.distinct_values import DistinctValues, damage_notes
from knockon.sources.file_format import TextRows

MOST_NAMES = 5


def at_known_airports(text: TextRows) -> tuple[pa.Table, DistinctValues, list[str]]:
    """The sound rows at airports that knockon knows, each one's airport, and notes on the other rows."""
    stations = DistinctValues.of(text.rows, "station").used()
    codes, notes = stations.map(airport_of_station), damage_notes(text.rows)
    is_sound = ~DistinctValues.of(text.rows, "damaged_line").where()
    unknown = stations.take(np.flatnonzero(is_sound & ~codes.where())).used()
    if names := sorted(set(filter(None, unknown.values))):
        shown = ", ".join(name[:10] for name in names[:MOST_NAMES])
        notes.append(f"{len(names):,} station(s) are left out, as they are at no US airport, such as {shown}")
    if blank := (is_sound & ~stations.where()).sum():
        notes.append(f"{blank:,} row(s) are left out, as they have no station")
    kept = np.flatnonzero(is_sound & codes.where())
    return text.rows.take(kept), codes.take(kept), notes

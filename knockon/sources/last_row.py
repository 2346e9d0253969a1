"""A file whose last line has no line break may have been typed so, or cut short inside its last value."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from knockon.sources.distinct_values import DistinctValues
from knockon.sources.values import whole_number

USUAL_DIFFERENCE = 20  # minutes between a flight's two delays
FEWEST_OTHER_VALUES = 10  # to tell how long a column's values are


def may_be_cut(rows: pa.Table, field: str, partner_fields: Mapping[str, str]) -> bool:
    """Whether the last row's value of the field looks like the start of a longer one."""
    column = DistinctValues.of(rows, field)
    text = column.values[column.codes[-1]]
    if text is None:
        return False
    partner = DistinctValues.of(rows[-1:], partner_fields.get(field, "")).map(whole_number).floats()[0]
    if (number := whole_number(text)) is not None and not np.isnan(partner) and text.lstrip("-").isdigit():
        longer = [int(text + digits) for digits in map(str, range(100))]
        return bool(abs(number - partner) > max(USUAL_DIFFERENCE, min(abs(each - partner) for each in longer)))
    lengths = column.map(len).floats()[:-1]
    lengths = lengths[~np.isnan(lengths)]
    return len(lengths) >= FEWEST_OTHER_VALUES and bool(len(text) < lengths.min())

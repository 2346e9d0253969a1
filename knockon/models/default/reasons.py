"""Attributions in plain words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.models.default.themes import LEAD_TIME, THEMES
from knockon.models.inputs import Floats, numbers

MOST_REASONS = 3
FAINTEST = 0.15  # in log odds; the first reason is given however faint


def in_words(by_theme: Floats, rows: pa.Table) -> pa.Array:
    """The strongest themes, each with its evidence and with what it does to the odds of leaving late."""
    flights, strength = np.arange(rows.num_rows), abs(by_theme)
    strength[:, THEMES.index(LEAD_TIME)] = -1
    unknown = np.full(rows.num_rows, np.nan, np.float32)
    evidence = np.stack([numbers(rows, theme.evidence) if theme.evidence else unknown for theme in THEMES]).round()
    parts = []
    for place, theme in enumerate(np.argsort(-strength, axis=1)[:, :MOST_REASONS].T):
        value, effect = evidence[theme, flights], by_theme[flights, theme]
        # Few of these differ, so each distinct one is worded once.
        facts = (theme * 2**16 + np.nan_to_num(value.clip(-9999, 9999), nan=-10_000).astype(int) + 10_000) * 2**16
        tenths = (10 * np.exp(abs(effect).clip(max=6.9))).round().astype(int)
        tenths = np.where(tenths < 100, tenths, (tenths + 5) // 10 * 10)
        distinct, which = np.unique(facts + 2 * tenths + (effect > 0), return_inverse=True)
        is_faint = (abs(effect) < FAINTEST) & (place > 0)
        parts.append(pa.array(map(_phrase, distinct.tolist()), pa.string()).take(pa.array(which, mask=is_faint)))
    return pc.binary_join_element_wise(*parts, "; ", null_handling="skip")


def _phrase(code: int) -> str:
    theme, minutes, (tenths, raises) = THEMES[code >> 32], (code >> 16) % 2**16 - 10_000, divmod(code % 2**16, 2)
    words = theme.name if minutes == -10_000 else (theme.late if minutes > 0 else theme.early).format(abs(minutes))
    return f"{words.replace(' 0 min early', ' on time')} (odds {'x' if raises else '/'}{tenths / 10:g})"

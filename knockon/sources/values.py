"""What a cell's text means. Each parser understands the whole text, or returns None."""

import re
import unicodedata
from functools import lru_cache

# How databases, R, pandas and people write that there is no value.
NULL_MARKS = {"", "-", "--", "NA", "N/A", "#N/A", "<NA>", "NAN", "NAT", "NIL", "NONE", "NULL", "(NULL)", "\\N"}
FLAGS = dict.fromkeys(("TRUE", "T", "YES", "Y"), True) | dict.fromkeys(("FALSE", "F", "NO", "N"), False)
LARGEST_WHOLE_NUMBER = 2**31 - 1

# BTS has only whole numbers, so three digits after a mark make it a thousands mark, and 8,00 is 8.
WHOLE_NUMBER = re.compile(
    r"([-+]?\d{1,12})(?:[.,](?:00?|0{4,}))?|([-+]?[1-9]\d{0,2}(?:[.,' ]\d{3}){1,3})(?:[.,]00?)?|([-+]?0)[.,]000",
    re.ASCII,
)
SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d+)?E\+\d\d", re.ASCII)
# NOAA appends s (suspect) and V (variable) to numbers.
MEASURE = re.compile(r"([-+]?\d{0,12}\.?\d{1,20}(?:E[-+][01]\d)?)[SV]*", re.ASCII)

# The same few thousand texts fill every file, so each parser remembers its answers.
remembering = lru_cache(2**17)


@remembering
def tidy(text: str) -> str | None:
    """Without the space around it, in plain characters, and None if it says that there is no value."""
    plain = unicodedata.normalize("NFKC", text).strip().strip("\ufeff\u200b")
    plain = plain[2:-1].strip() if plain.startswith('="') and plain.endswith('"') else plain  # keeps Excel's zeros
    return None if plain.upper() in NULL_MARKS else plain


@remembering
def whole_number(text: str) -> int | None:
    signed = _with_minus_sign(text)
    if match := WHOLE_NUMBER.fullmatch(signed):
        number: float = int(re.sub("[.,' ]", "", match[match.lastindex or 0]))
    elif SCIENTIFIC.fullmatch(signed):
        number = float(signed.replace(",", "."))
    else:
        return None
    return int(number) if number % 1 == 0 and abs(number) <= LARGEST_WHOLE_NUMBER else None


@remembering
def measure(text: str) -> float | None:
    """A number in a weather report. Two numbers glued together give None."""
    match = MEASURE.fullmatch(_with_minus_sign(text).replace(",", "."))
    return float(match[1]) if match else None


def flag(text: str) -> bool | None:
    """Access writes true as -1."""
    number = whole_number(text)
    return bool(number) if number in (-1, 0, 1) else FLAGS.get(text.upper())


def _with_minus_sign(text: str) -> str:
    """A negative as accountants write it, (4) or 4-, becomes -4."""
    return re.sub(r"^\((.+)\)$|^(\d.*)-$", r"-\1\2", text.upper().replace("\N{MINUS SIGN}", "-"))

"""Arithmetic in which None means unknown."""

HOUR = 60
DAY = 24 * HOUR


def known(values):
    return [value for value in values if value is not None]


def first_known(*values):
    return next(iter(known(values)), None)


def latest(*times):
    return max(known(times))


def mean(values):
    values = known(values)
    return sum(values) / len(values) if values else None


def whole_minutes(value):
    """Halves go to the even number, as they do when DuckDB casts a float."""
    return None if value is None else round(value)


def plus(a, b):
    return None if a is None or b is None else a + b


def minus(a, b):
    return None if a is None or b is None else a - b


def times(a, b):
    return None if a is None or b is None else a * b


def clamp(value, low, high):
    return None if value is None else max(low, min(value, high))


def has_happened(time, cutoff):
    """An event in the cutoff's own minute is known."""
    return time is not None and time <= cutoff

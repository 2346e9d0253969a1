"""Tell the user what each file was taken for, what it lacks, and why any other was passed over."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from knockon.months import as_ranges
from knockon.progress import log
from knockon.sources.containers import PassedOver, SourceFile
from knockon.sources.file_format import Kind
from knockon.sources.publishers import period_in_name
from knockon.sources.staged_files import StagedFile
from knockon.storage.files import write_text
from knockon.storage.home import Home

MOST_LINES = 40  # printed for each part of the summary; a file in the home has them all
MOST_NAMES = 12  # on one line


def log_summary(
    home: Home,
    kind: Kind,
    source: Path | None,
    staged: Sequence[tuple[SourceFile, StagedFile]],
    passed_over: Sequence[PassedOver],
    airports: Mapping[str, Sequence[str]],
) -> None:
    """`airports` has those that each weather station serves."""
    read = [f"Read {name_of(file, source)}: {_contents(kind, found, airports)}" for file, found in staged]
    notes = _by_text([(note, name_of(file, source)) for file, found in staged for note in found.notes])
    reasons = _by_reason(passed_over, source)

    def parts(most_names: int | None) -> list[list[str]]:
        return [
            read,
            [f"Note, {_listed(names, most_names)}: {note}" for note, names in notes.items()],
            [f"Passed over {_listed(names, most_names)}: {reason}" for reason, names in reasons.items()],
        ]

    whole = [_printable(line) for part in parts(None) for line in part]
    shown = [_printable(line) for part in parts(MOST_NAMES) for line in _first_lines(part)]
    if whole:
        path = home.root / f"last_read_{kind}.txt"
        write_text(path, "\n".join([*whole, ""]))
        log("\n".join(shown if shown == whole else [*shown, f"The whole list is in {path}"]))


def reasons_text(passed_over: Sequence[PassedOver], source: Path) -> str:
    """The reasons on one line, for an error."""
    lines = [f"{_listed(names, MOST_NAMES)}: {reason}" for reason, names in _by_reason(passed_over, source).items()]
    return _printable(" | ".join(lines[:MOST_NAMES]))


def _contents(kind: Kind, file: StagedFile, airports: Mapping[str, Sequence[str]]) -> str:
    rows = f"{sum(file.rows_by_month.values()):,} rows of {as_ranges(list(file.rows_by_month))}"
    places = [
        " and ".join(airports.get(station.key, ())) or f"no airport (station {station.key})"
        for station in file.stations
    ]
    return f"{kind} ({file.format}), {rows}{' at ' if places else ''}{_listed(places, MOST_NAMES)}"


def name_of(file: SourceFile, source: Path | None) -> str:
    """How a message names a table: by its path below the source."""
    return _printable(_name(_zip_alone(file), source))


def _name(file: SourceFile, source: Path | None) -> str:
    is_below = source is not None and source != file.path and file.path.is_relative_to(source)
    return "/".join((file.path.relative_to(source).as_posix(), *file.members)) if source and is_below else file.name


def _zip_alone(file: SourceFile) -> SourceFile:
    """The table in one of BTS's zips has the zip's own long name again."""
    return SourceFile(file.path) if period_in_name(file.path) else file


def _by_reason(passed_over: Sequence[PassedOver], source: Path | None) -> dict[str, list[str]]:
    def name(file: SourceFile) -> str:
        is_readme = file.members == ("readme.html",) and period_in_name(file.path)
        return "readme.html in BTS's zips" if is_readme else _name(file, source)

    return _by_text([(each.reason, name(each.file)) for each in passed_over])


def _by_text(pairs: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for text, name in dict.fromkeys(pairs):
        names[text].append(name)
    return names


def _listed(names: list[str], most: int | None) -> str:
    shown = names[:most]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" if shown != names else "")


def _first_lines(lines: list[str]) -> list[str]:
    return (
        lines
        if len(lines) <= MOST_LINES
        else [*lines[: MOST_LINES // 4], f"... and {len(lines) - MOST_LINES // 4:,} more"]
    )


def _printable(line: str) -> str:
    """Names come from files, and must not move the terminal's cursor."""
    return "".join(character if character.isprintable() else "?" for character in line)

"""Finding and staging the user's own files, under --source."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from knockon.errors import UserError
from knockon.sources.containers import HIDDEN, PassedOver, SourceFile, is_hidden
from knockon.sources.file_format import Kind
from knockon.sources.publishers import period_in_name
from knockon.sources.staging import Findings, Refusal, stage
from knockon.sources.stations import STATION_LIST, StationList, read_station_list
from knockon.storage.home import Home

SIMULATED_MARKER = "SIMULATED.txt"


def require_exists(source: Path) -> None:
    if not source.exists():
        raise UserError(f"the source {source} does not exist")


def files_under(home: Home, source: Path) -> list[Path]:
    return [found for found in _search(home, source) if isinstance(found, Path)]


def is_simulated(source: Path | None) -> bool:
    return source is not None and any((folder / SIMULATED_MARKER).is_file() for folder in (source, *source.parents[:3]))


def station_list_among(paths: Iterable[Path]) -> StationList:
    return read_station_list(next((path for path in paths if path.name == STATION_LIST), None))


def why_not_read(path: Path, months: Collection[str]) -> str | None:
    """Only a publisher's own name for a file is trusted, so that the files of other periods need not be opened."""
    period = period_in_name(path)
    if period and not any(month.startswith(period) for month in months):
        return f"its name says that it is for {period}, and that was trusted: rename it to have it read"
    return "it is NOAA's list of stations, which only gives their positions" if path.name == STATION_LIST else None


def stage_folder(home: Home, source: Path, kind: Kind, months: Collection[str]) -> Findings:
    findings, paths = Findings(), []
    for found in _search(home, source):
        if isinstance(found, PassedOver):
            findings.passed_over.append(found)
        elif reason := why_not_read(found, months):
            findings.passed_over.append(PassedOver(SourceFile(found), reason))
        else:
            paths.append(found)
    findings.add(stage_files(home, paths, kind))
    return findings


def stage_files(home: Home, paths: list[Path], kind: Kind) -> Findings:
    """A file that has a publisher's name must hold a table."""
    findings = Findings()
    for path, found in zip(paths, stage(home, paths, kind), strict=True):
        if period_in_name(path) and not found.has_table:
            reasons = [each.reason for each in found.passed_over if each.is_unreadable]
            why = reasons[0] if reasons else "it holds no table of flights or weather, and may be a saved error page"
            found = Findings(refused=[Refusal(SourceFile(path), f"{path.name}: {why}")])
        findings.add(found)
    return findings


def _search(home: Home, source: Path) -> list[Path | PassedOver]:
    """Every file below the source, and whatever else is there with the reason to pass it over. Links are followed."""
    require_exists(source)
    if source.is_file():
        return [source]
    seen = {source.resolve(), *source.resolve().parents}

    def search(folder: Path) -> Iterator[Path | PassedOver]:
        try:
            # Links come last, so that a folder is found under its own name.
            paths = sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path))
        except OSError as error:
            paths = []
            yield PassedOver(SourceFile(folder), f"it cannot be opened ({error.strerror})")
        for path in paths:
            if reason := _why_not_searched(home, path, seen):
                yield PassedOver(SourceFile(path), reason)
            elif path.is_dir():
                seen.add(path.resolve())
                yield from search(path)
            else:
                yield path

    return sorted(search(source), key=lambda found: found if isinstance(found, Path) else found.file.path)


def _why_not_searched(home: Home, path: Path, seen: set[Path]) -> str | None:
    if is_hidden(path.name):
        return HIDDEN
    try:
        if not path.is_dir():
            return None if path.is_file() else "it is a link that leads nowhere, or not a regular file"
        if path.resolve() in seen:
            return "it is a link to a folder that is searched already, or that holds the source"
        if path.resolve() == home.root or (path / "home.json").exists():
            return "it is a knockon home, which holds only copies"
        return (
            "it holds simulated files, which never mix with real ones"
            if is_simulated(path.resolve()) != is_simulated(path.parent)
            else None
        )
    except OSError as error:
        return f"it cannot be opened ({error.strerror})"

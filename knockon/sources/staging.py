"""Parse each raw file once, into a Parquet file that is named after the raw file's content."""

import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from isal import igzip

from knockon.errors import UserError
from knockon.progress import track
from knockon.sources.containers import PassedOver, SourceFile
from knockon.sources.file_format import Kind
from knockon.sources.staged_files import StagedFile, find_staged, write_staged
from knockon.sources.tables import SourceTable, tables_in
from knockon.storage.files import atomic_write, digest, file_digest, file_identity, is_settled, read_json, write_json
from knockon.storage.home import Home

THREADS = 3  # two keep the cores busy while one waits for the disk
LARGEST_PLAIN_COPY = 2**20
NO_ROWS = "it has a header, but no flights, hourly reports or TAFs"


@dataclass(frozen=True)
class Refusal:
    file: SourceFile
    message: str
    months: set[str] = field(default_factory=set)  # that the file is about; empty if they cannot be told


@dataclass
class Findings:
    """What became of everything in some files, when they were searched for one kind of table."""

    staged: list[tuple[SourceFile, StagedFile]] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)  # by a search for any kind
    unfit: list[PassedOver] = field(default_factory=list)  # tables of this kind that have nothing to store
    other_kind: list[SourceFile] = field(default_factory=list)

    @property
    def has_table(self) -> bool:
        return bool(self.staged or self.refused or self.unfit or self.other_kind)

    def add(self, other: Findings) -> None:
        for name, found in vars(other).items():
            getattr(self, name).extend(found)


def stage(home: Home, paths: Sequence[Path], kind: Kind) -> list[Findings]:
    """The findings in each of the files."""
    with ThreadPoolExecutor(THREADS) as pool:
        return list(track(pool.map(partial(_stage_path, home, kind), paths), "Reading files", len(paths)))


def staged_id(home: Home, table: SourceTable, position: int, content_hash: str) -> str:
    """A hash of everything that decides what a table is parsed into. `position` is its place in its file."""
    format = table.layout.format
    return digest(content_hash, table.file.name, position, home.settings.date_order, format.name, format.code_version)


def content_hash_of(home: Home, path: Path, remember: bool = False) -> str:
    """A year of weather is 2 GB, so a file is hashed again only if its size or its times have changed."""
    cached, can_remember = home.staged / f"{digest(file_identity(path))}.seen", is_settled(path)
    if remembered := (read_json(cached) or {}).get("content"):
        return str(remembered)
    content_hash = file_digest(path)
    if remember and can_remember:
        write_json(cached, {"content": content_hash})
    return content_hash


def _stage_path(home: Home, kind: Kind, path: Path) -> Findings:
    findings, content_hash = Findings(), cache(partial(content_hash_of, home, path, remember=True))
    for position, found in enumerate(tables_in(path)):
        if isinstance(found, PassedOver):
            findings.passed_over.append(found)
        elif found.layout.format.kind != kind:
            findings.other_kind.append(found.file)
        elif reason := found.layout.why_not_a_record:
            findings.unfit.append(PassedOver(found.file, reason))
        else:
            ids = staged_id(home, found, position, content_hash()), f"{content_hash()}-{position}"
            findings.add(_stage_table(home, found, *ids))
    if findings.staged:
        _keep_raw_copy(home, path, content_hash())
    # An archive that breaks off after some tables may have held more.
    if findings.staged and not findings.refused:
        broken = [each for each in findings.passed_over if each.is_unreadable and not each.file.members]
        findings.refused += [Refusal(each.file, f"{each.file.name}: {each.reason}") for each in broken]
    return findings


def _stage_table(home: Home, table: SourceTable, id: str, raw_id: str) -> Findings:
    if staged := find_staged(home, id):
        return Findings(staged=[(table.file, replace(staged, raw_id=raw_id))])
    layout, parser, text = table.layout, table.layout.format.parser, None
    try:
        text = table.read(home.settings.date_order)
        layout.check(table.file.name)
        parsed = parser.parse(text)
    except UserError as error:
        months: set[str] = set()
        with suppress(UserError):
            months = parser.months_in(text) if text else months
        return Findings(refused=[Refusal(table.file, str(error), months)])
    if reason := parsed.why_not_a_record or ("" if parsed.rows_by_month else NO_ROWS):
        return Findings(unfit=[PassedOver(table.file, reason)])
    notes = [*parsed.notes, layout.unrecognised_note] if layout.unrecognised else parsed.notes
    staged = StagedFile(
        id, table.file.path.name, parsed.rows_by_month, parsed.stations, layout.format.name, notes, raw_id
    )
    write_staged(home, staged, parsed.rows)
    return Findings(staged=[(table.file, staged)])


def _keep_raw_copy(home: Home, path: Path, content_hash: str) -> None:
    """A large CSV file is kept gzipped, which is quicker than copying it, and can be read again as it is."""
    is_packed = path.suffix.lower() == ".csv" and path.stat().st_size > LARGEST_PLAIN_COPY
    copy = home.raw / "imported" / content_hash / f"{path.name}{'.gz' if is_packed else ''}"
    if path.is_relative_to(home.root) or copy.exists():
        return
    create: Any = partial(igzip.open, compresslevel=1) if is_packed else open
    with atomic_write(copy) as draft, path.open("rb") as original, create(draft, "wb") as kept:
        shutil.copyfileobj(original, kept, 2**19)

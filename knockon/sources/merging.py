"""How a source's files join those that a month has: they go in front, and only an earlier edition gives way."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from knockon.errors import DamagedError
from knockon.sources.file_format import Kind
from knockon.sources.flight_values import FlightValues
from knockon.sources.manifests import ListedFile, Manifest, current_manifest
from knockon.sources.publishers import period_in_name
from knockon.sources.staged_files import staged_flights, staged_reports
from knockon.sources.text_columns import concatenated
from knockon.storage.home import Home

LEAST_SHARE_IN_COMMON = 0.5  # of the smaller file's keys, for two files to be editions of one


def with_source(
    home: Home, kind: Kind, month: str, files: list[ListedFile], is_standing: bool, is_replacement: bool
) -> Manifest:
    """The month's manifest with these files as its newest source.

    A standing source is read again at every refresh. Its unchanged files must not undo a correction that came after
    them, so they keep their place.
    """
    manifest = Manifest([], is_replacement=True) if is_replacement else current_manifest(home, kind, month)
    if is_standing and files:
        unseen = [file for file in files if file.id not in manifest.standing_ids]
        manifest = replace(manifest, standing_ids=[file.id for file in files])
        # One source's flights stay together, so that files which disagree are found.
        files = files if unseen and kind == "flights" else unseen
    if not files:
        return manifest
    downloaded = {file.id for file in manifest.files if file.is_downloaded}
    files = [replace(file, is_downloaded=True) if file.id in downloaded else file for file in files]
    same = {id for file in files for id in (file.id, file.raw_id) if id}
    by_name = {name: file for file in files if (name := _published_name(file))}
    earlier = [
        old
        for old in manifest.files
        if same.isdisjoint((old.id, old.raw_id))
        and not ((new := by_name.get(_published_name(old))) and _is_new_edition(home, kind, month, new, old))
    ]
    return replace(
        manifest, files=_ranked([*files, *(replace(old, source_rank=old.source_rank + 1) for old in earlier)])
    )


def without_corrected_files(manifest: Manifest, used: set[int]) -> Manifest:
    """Drop the files whose every row has been corrected, so that a file which is given daily does not pile up.

    A publisher's next edition may withdraw a flight, so a user's file stays while one of those is in front of it.
    """
    kept: list[ListedFile] = []
    for place, file in enumerate(manifest.files):
        if place in used or file.is_downloaded or any(map(_published_name, kept)):
            kept.append(file)
    return replace(manifest, files=_ranked(kept))


def _ranked(files: list[ListedFile]) -> list[ListedFile]:
    ranks = sorted({file.source_rank for file in files})
    return [replace(file, source_rank=ranks.index(file.source_rank)) for file in files]


def _published_name(file: ListedFile) -> str:
    """Empty unless a publisher gives its files this name. BTS's come zipped, and an unzipped one may be edited."""
    is_unzipped = file.name.startswith("On_Time") and file.name.endswith(".csv")
    return file.name if period_in_name(Path(file.name)) and not is_unzipped else ""


def _is_new_edition(home: Home, kind: Kind, month: str, new: ListedFile, old: ListedFile) -> bool:
    """People also save their own extracts under a publisher's name, so outside downloads the rows must show it."""
    if new.is_downloaded:
        return old.is_downloaded
    try:
        old_keys, new_keys = map(np.unique, _keys(home, kind, month, old, new))
    except DamagedError:
        return True
    if kind == "weather" and new_keys[-1] < old_keys[-1]:
        return False  # a station's year only grows, so this is an older edition, or a file that was cut short
    in_common = len(np.intersect1d(old_keys, new_keys, assume_unique=True))
    return in_common >= LEAST_SHARE_IN_COMMON * min(len(old_keys), len(new_keys))


def _keys(home: Home, kind: Kind, month: str, old: ListedFile, new: ListedFile) -> list[NDArray[np.int64]]:
    if kind == "weather":
        return [staged_reports(home, file)["local_time"].to_numpy() for file in (old, new)]
    rows = [staged_flights(home, file, month) for file in (old, new)]
    values = FlightValues(concatenated(rows))
    is_old = values.order < rows[0].num_rows
    return [values.keys[is_old], values.keys[~is_old]]

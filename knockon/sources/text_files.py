"""Opening text files, plain or inside a zip."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO, TextIO, cast

from isal import isal_zlib

from knockon.errors import UserError

MAX_FILE_BYTES = 4 * 2**30  # a month of BTS records is under 0.4 GiB
MAX_ZIP_MEMBERS = 10_000
INFLATE_ERROR = cast(type[Exception], isal_zlib.error)


@dataclass(frozen=True)
class TextFile:
    """A file, or one member of a zip. A member is only ever opened as a stream, so its name never becomes a path."""

    path: Path
    size: int  # in bytes, unzipped
    member: str | None = None

    @property
    def name(self) -> str:
        return self.path.name

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with _explaining_zip_errors(self.path), self.path.open("rb") as file:
            stream = file if self.member is None else _open_member(file, self.member)
            # BTS files from 2001 hold stray bytes in tail numbers. Escaping them keeps those aircraft apart.
            with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="backslashreplace") as text:
                yield text


def text_files_in(path: Path) -> list[TextFile]:
    """The members of a zip, or else the file itself. Its content decides which, and its name does not."""
    with path.open("rb") as file:
        is_zip = file.read(4) == b"PK\x03\x04"
    if not is_zip:
        return [TextFile(path, path.stat().st_size)]
    with _explaining_zip_errors(path), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MAX_ZIP_MEMBERS:
        raise UserError(f"{path.name} holds more than the limit of {MAX_ZIP_MEMBERS:,} files")
    if any(member.flag_bits & 1 for member in members):
        raise UserError(f"{path.name} is encrypted: unzip it first")
    # The declared sizes can be trusted, because zipfile never reads past them.
    return [TextFile(path, member.file_size, member.filename) for member in members]


def _open_member(file: BinaryIO, name: str) -> IO[bytes]:
    """ISA-L inflates three times as fast as zlib. zipfile still checks the sizes and the checksum."""
    archive = zipfile.ZipFile(file)
    member = archive.open(name)
    if archive.getinfo(name).compress_type == zipfile.ZIP_DEFLATED:
        vars(member)["_decompressor"] = isal_zlib.decompressobj(-zlib.MAX_WBITS)
    return member


@contextmanager
def _explaining_zip_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, INFLATE_ERROR, EOFError, NotImplementedError) as error:
        raise UserError(f"{path.name} is a damaged or incomplete zip ({error}): fetch it again") from error

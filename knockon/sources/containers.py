"""Open a file and whatever is packed inside it. A file's first bytes tell its kind, and its name does not.

Members are only ever read as streams, one after another, so a name inside an archive never becomes a path.
"""

import bz2
import io
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, cast

from isal import igzip, isal_zlib

from knockon.errors import UserError

MAX_FILE_BYTES = 4 * 2**30  # a month of BTS records is under 0.4 GiB
MAX_MEMBERS = 10_000
MAX_DEPTH = 4  # a.tar.gz that holds b.csv.gz has three layers
BUFFER_BYTES = 2**17  # a header must lie within this much of a file's start

DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": igzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "it is an old or protected Office file: save a workbook as .xlsx or CSV",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "7z, RAR and Zstandard are not read: unpack it first",
}
READ_ERRORS = (
    OSError,
    EOFError,
    NotImplementedError,
    UnicodeDecodeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    lzma.LZMAError,
    cast(type[Exception], isal_zlib.error),
)
HIDDEN = "it is hidden"


@dataclass(frozen=True)
class SourceFile:
    """A file on disk, or something inside one: a member of an archive, or a workbook's sheet."""

    path: Path
    members: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "/".join((self.path.name, *self.members))

    def inside(self, member: str) -> SourceFile:
        return SourceFile(self.path, (*self.members, member))


@dataclass(frozen=True)
class PassedOver:
    file: SourceFile
    reason: str
    is_unreadable: bool = False  # true if it may hold rows that could not be got at


@dataclass(frozen=True)
class OpenFile:
    """The stream is open only until the next file is asked for."""

    file: SourceFile
    kind: Literal["text", "parquet", "workbook"]
    stream: io.BufferedReader


class ReadError(UserError):
    def __init__(self, file: SourceFile, reason: str) -> None:
        super().__init__(f"{file.name}: {reason}")
        self.reason = reason


def files_in(path: Path) -> Iterator[OpenFile | PassedOver]:
    file = SourceFile(path)
    try:
        with path.open("rb", BUFFER_BYTES) as stream:
            yield from _Unpacker().unpack(file, cast(io.BufferedReader, stream), depth=0)
    except OSError as error:
        yield PassedOver(file, f"it cannot be opened ({error.strerror})", is_unreadable=True)


def check_size(file: SourceFile, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ReadError(file, f"it is over the limit of {MAX_FILE_BYTES // 2**30} GiB unpacked: split it by month")


def is_hidden(name: str) -> bool:
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in PurePosixPath(name).parts)


class _Unpacker:
    """Unpacks one file on disk. The limits are on all its layers together."""

    def __init__(self) -> None:
        self.inflated_bytes = self.members = 0

    def unpack(self, file: SourceFile, stream: io.BufferedReader, depth: int) -> Iterator[OpenFile | PassedOver]:
        try:
            with _explaining_errors(file):
                yield from self._by_kind(file, stream, depth)
        except ReadError as error:
            if depth and (self.inflated_bytes > MAX_FILE_BYTES or self.members > MAX_MEMBERS):
                raise
            yield PassedOver(file, error.reason, is_unreadable=True)

    def _by_kind(self, file: SourceFile, stream: io.BufferedReader, depth: int) -> Iterator[OpenFile | PassedOver]:
        if depth > MAX_DEPTH:
            raise ReadError(file, f"it is packed over the limit of {MAX_DEPTH} layers deep: unpack it first")
        head = stream.peek()
        if decompress := _matching(DECOMPRESSORS, head):
            yield from self.unpack(file, self._inflating(file, decompress(stream)), depth + 1)
        elif reason := _matching(UNSUPPORTED, head):
            yield PassedOver(file, reason)
        elif head[257:262] == b"ustar":
            yield from self._tar_members(file, stream, depth)
        elif head.startswith(b"PK\x03\x04"):
            with _seekable(stream) as whole:
                yield from self._zip_members(file, whole, depth)
        elif head.startswith(b"PAR1"):
            with _seekable(stream) as whole:
                yield OpenFile(file, "parquet", whole)
        else:
            yield OpenFile(file, "text", stream)

    def _tar_members(self, file: SourceFile, stream: io.BufferedReader, depth: int) -> Iterator[OpenFile | PassedOver]:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=BUFFER_BYTES) as archive:
            for member in archive:
                self._count_members(file, 1)
                check_size(file, member.offset_data + member.size)
                inner = file.inside(member.name.removeprefix("./"))
                if member.isdir():
                    continue
                if is_hidden(member.name):
                    yield PassedOver(inner, HIDDEN)
                elif not member.isfile():
                    yield PassedOver(inner, "it is a link or a device inside an archive")
                else:
                    content = cast(IO[bytes], archive.extractfile(member))
                    yield from self.unpack(inner, _buffered(inner, content, lambda _: None), depth + 1)
        # The checksum of a compressed tar comes after its last member.
        while stream.read(BUFFER_BYTES):
            pass

    def _zip_members(self, file: SourceFile, stream: io.BufferedReader, depth: int) -> Iterator[OpenFile | PassedOver]:
        with zipfile.ZipFile(stream) as archive:
            members, names = [member for member in archive.infolist() if not member.is_dir()], archive.namelist()
            self._count_members(file, len(members))
            # The declared sizes can be trusted, because zipfile never reads past them.
            check_size(file, sum(member.file_size for member in members))
            if "xl/workbook.xml" in names:
                yield OpenFile(file, "workbook", stream)
                return
            if {"[Content_Types].xml", "META-INF/manifest.xml", "Index/Document.iwa"} & set(names):
                yield PassedOver(file, "it is an office document: save a workbook as .xlsx or CSV")
                return
            for member in members:
                inner = file.inside(member.filename)
                if is_hidden(member.filename):
                    yield PassedOver(inner, HIDDEN)
                elif member.flag_bits & 1:
                    yield PassedOver(inner, "it is encrypted: unzip it first", is_unreadable=True)
                else:
                    yield from self.unpack(inner, self._inflating(inner, _open_member(archive, member)), depth + 1)

    def _count_members(self, file: SourceFile, count: int) -> None:
        self.members += count
        if self.members > MAX_MEMBERS:
            raise ReadError(file, f"it holds more than the limit of {MAX_MEMBERS:,} files")

    def _inflating(self, file: SourceFile, stream: IO[bytes]) -> io.BufferedReader:
        def count(size: int) -> None:
            self.inflated_bytes += size
            check_size(SourceFile(file.path), self.inflated_bytes)

        return _buffered(file, stream, count)


class _InnerStream(io.RawIOBase):
    """Reports how much is read, and turns each library's errors into one that names the file."""

    def __init__(self, file: SourceFile, stream: IO[bytes], on_read: Callable[[int], None]) -> None:
        self.file, self.stream, self.on_read = file, stream, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _explaining_errors(self.file):
            content = self.stream.read(len(buffer))
        self.on_read(len(content))
        buffer[: len(content)] = content
        return len(content)


def _buffered(file: SourceFile, stream: IO[bytes], on_read: Callable[[int], None]) -> io.BufferedReader:
    return io.BufferedReader(_InnerStream(file, stream, on_read), BUFFER_BYTES)


def _matching(by_signature: dict[bytes, Any], head: bytes) -> Any:
    return next((value for signature, value in by_signature.items() if re.match(signature, head)), None)


@contextmanager
def _seekable(stream: io.BufferedReader) -> Iterator[io.BufferedReader]:
    """Zips and Parquet files are read from their end, so one that is inside another is copied out first."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield cast(io.BufferedReader, copy)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """ISA-L inflates three times as fast as zlib. zipfile still checks the sizes and the checksum."""
    stream = archive.open(member)
    if member.compress_type == zipfile.ZIP_DEFLATED:
        vars(stream)["_decompressor"] = isal_zlib.decompressobj(-zlib.MAX_WBITS)
    return stream


@contextmanager
def _explaining_errors(file: SourceFile) -> Iterator[None]:
    try:
        yield
    except READ_ERRORS as error:
        raise ReadError(file, f"it is a damaged or incomplete zip or archive ({error}): fetch it again") from error

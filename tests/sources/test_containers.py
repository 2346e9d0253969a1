"""Whatever holds a table gives the same flights, and every other file is named with the reason."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from datetime import date, datetime, time

import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from knockon.errors import UserError
from knockon.sources import containers
from tests.support import build, make_home, stored

TABLE = b"""\
FL_DATE,OP_UNIQUE_CARRIER,OP_CARRIER_FL_NUM,TAIL_NUM,ORIGIN,DEST,CRS_DEP_TIME,CRS_ELAPSED_TIME,DEP_DELAY,CANCELLED
2024-09-03,9E,7,N1,JFK,ORD,0605,150,-4,0
2024-09-03,AA,8,,ORD,LAX,2400,270,,1
"""
HEADER = TABLE.decode().split()[0].split(",")
FLIGHTS = [("9E", 7, "N1", datetime(2024, 9, 3, 6, 5), -4, False), ("AA", 8, None, datetime(2024, 9, 4), None, True)]
QUERY = "select carrier, flight_number, tail, sched_dep_local, dep_delay_min, is_cancelled from flights"


def saved(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


def zipped(members):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(write)


def tarred(members, mode="w:gz"):
    def write(file):
        with tarfile.open(fileobj=file, mode=mode) as archive:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                member.size, member.type = (len(content), tarfile.REGTYPE) if content else (0, tarfile.SYMTYPE)
                archive.addfile(member, io.BytesIO(content))

    return saved(write)


def parquet(**types):
    rows = pyarrow.csv.read_csv(io.BytesIO(TABLE))
    rows = rows.cast(pa.schema({field.name: types.get(field.name, field.type) for field in rows.schema}))
    return saved(lambda file: pyarrow.parquet.write_table(rows, file))


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet("September")
    sheet.append(["Flights"])
    sheet.append(HEADER)
    sheet.append([date(2024, 9, 3), "9E", 7, "N1", "JFK", "ORD", time(6, 5), 150.0, -4, False])
    sheet.append([])
    sheet.append([datetime(2024, 9, 3), "AA", 8, "#REF!", "ORD", "LAX", 1, 270, None, True])
    sheet["G5"].number_format = "h:mm"  # 24:00
    return saved(book.save)


CONTAINERS = {
    "gzip": gzip.compress(TABLE),
    "bzip2": bz2.compress(TABLE),
    "xz": lzma.compress(TABLE),
    "tar": tarred({"a/flights.csv": TABLE}, "w"),
    "tar.gz": tarred({"../flights.csv": TABLE}),
    "zip in a tar.bz2": tarred({"inner.zip": zipped({"flights.csv": TABLE})}, "w:bz2"),
    "bzip2 in a zip": zipped({"2024.csv.bz2": bz2.compress(TABLE)}),
    "Parquet": parquet(),
    "Parquet from pandas": parquet(
        FL_DATE=pa.timestamp("ns", "UTC"), DEP_DELAY=pa.float32(), CANCELLED=pa.bool_(), ORIGIN=pa.large_binary()
    ),
    "Parquet in a zip": zipped({"part-0.parquet": parquet(DEST=pa.dictionary(pa.int8(), pa.string()))}),
    "workbook": workbook(),
}


def load(folder, files):
    for name, content in files.items():
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "source" / name).write_bytes(content)
    return build(make_home(folder / "home"), folder / "source")


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_flights(tmp_path, container):
    assert stored(load(tmp_path, {"data": CONTAINERS[container]}), QUERY) == FLIGHTS


def test_every_other_file_is_named_and_none_stops_the_run(tmp_path, capsys):
    others = {
        "contacts.csv": ("name,phone\n".encode("utf-16"), "it is not UTF-8 text"),
        "notes/long.csv": (b"x" * 100_000, "it has a line over the limit"),
        "empty.csv": (b"", "it is empty"),
        "header.csv": (TABLE.split()[0], "it has a header, but no flights"),
        "airports.csv": (b"IATA_CODE,LATITUDE,LONGITUDE\nJFK,40,-73\n", "it has no header of flights or weather"),
        "monthly.csv": (b"year,month,origin,dep_delay\n2024,9,JFK,12.5\n", "it lacks a column for the date"),
        "isd.csv": (b"STATION,DATE,REPORT_TYPE,WND,TMP,REM\n", "it is NOAA's Integrated Surface Database (ISD)"),
        "october.csv": (TABLE.replace(b"-09-", b"-10-"), "its rows are of 2024-10"),
        "LCD_USW00094789_2020.csv": (b"", "its name says that it is for 2020"),
        "photos.zip": (zipped({"a.jpg": b"123"})[:-30], "it is a damaged or incomplete zip"),
        "broken.parquet": (parquet()[:-9], "it is a damaged Parquet file"),
        "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(600), "it is an old or protected Office file"),
        ".DS_Store": (b"x", "it is hidden"),
    }
    archive = tarred({"flights.csv": TABLE, "licence.txt": b"Free to use\n", "shortcut": b""})
    (tmp_path / "source").mkdir()
    (tmp_path / "source/lost.csv").symlink_to("nowhere")
    (tmp_path / "source/loop").symlink_to(".")
    home = load(tmp_path, {"all.tgz": archive} | {name: content for name, (content, _) in others.items()})
    assert stored(home, QUERY) == FLIGHTS

    said = capsys.readouterr().err.splitlines()
    assert "Read all.tgz/flights.csv: flights (BTS), 2 rows of 2024-09" in said
    reasons = {name: reason for name, (_, reason) in others.items()} | {
        "all.tgz/licence.txt": "it has no header",
        "all.tgz/shortcut": "it is a link",
        "lost.csv": "it is a link that leads nowhere",
        "loop": "it is a link to a folder that is searched already",
    }
    for name, reason in reasons.items():
        assert any(line.startswith("Passed over") and name in line and f": {reason}" in line for line in said), name


def test_a_linked_folder_is_read(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/flights.csv").write_bytes(TABLE)
    (tmp_path / "source").mkdir()
    (tmp_path / "source/bts").symlink_to(tmp_path / "elsewhere")
    assert stored(load(tmp_path, {}), QUERY) == FLIGHTS


def test_a_long_summary_is_whole_in_the_home(tmp_path, capsys):
    home = load(tmp_path, {"flights.csv": TABLE} | {f"{number}.txt": b"text" for number in range(100, 130)})
    assert "and 18 more" in capsys.readouterr().err
    assert "129.txt" in (home.root / "last_read_flights.txt").read_text()


MANY_ROWS = TABLE + b"".join(b"2024-09-04,AA,%d,N1,JFK,ORD,0605,150,0,0\n" % number for number in range(20_000))


def test_a_large_file_is_kept_whole_in_a_gzipped_copy(tmp_path):
    content = MANY_ROWS + b"\n" * 300_000
    [copy] = load(tmp_path, {"large.csv": content}).raw.rglob("large.csv.gz")
    assert gzip.decompress(copy.read_bytes()) == content


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(MANY_ROWS)[:-200],
        tarred({"a.csv": TABLE, "b.csv": MANY_ROWS}, "w")[:300_000],
        tarred({"a.csv": TABLE, "b.txt": b"x\n" * 200_000}, "w")[:300_000],
        tarred({"a.csv": MANY_ROWS})[:-6],
    ],
    ids=range(4),
)
def test_flights_in_an_archive_that_breaks_off_stop_the_run(tmp_path, content):
    with pytest.raises(UserError, match=r"cut.*damaged or incomplete"):
        load(tmp_path, {"whole.csv": TABLE, "cut": content})


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("MAX_FILE_BYTES", 500_000, gzip.compress(MANY_ROWS), "GiB unpacked"),
        ("MAX_FILE_BYTES", 500_000, MANY_ROWS, "GiB unpacked"),
        ("MAX_FILE_BYTES", 500_000, tarred({"a.csv": MANY_ROWS}), "GiB unpacked"),
        ("MAX_MEMBERS", 2, zipped({"in.zip": zipped(dict.fromkeys("abc", TABLE))}), "limit of 2 files"),
        ("MAX_DEPTH", 1, gzip.compress(gzip.compress(TABLE)), "layers deep"),
    ],
    ids=range(5),
)
def test_a_container_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, content, message):
    monkeypatch.setattr(containers, limit, value)
    with pytest.raises(UserError, match=f"data.*{message}"):
        load(tmp_path, {"data": content})

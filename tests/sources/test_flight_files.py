import io
import zipfile
from datetime import date

import pytest

from knockon.errors import UserError
from knockon.sources import containers, delimited
from tests.support import build, flight, make_home, numbered, stored, write_csv

EXPORT = """\
FL_DATE,OP_UNIQUE_CARRIER,OP_CARRIER_FL_NUM,TAIL_NUM,ORIGIN,DEST,CRS_DEP_TIME,CRS_ELAPSED_TIME,DEP_DELAY,CANCELLED,ARR_DELAY
2024-09-03,9E,7,N1,JFK,ORD,0605,150.00,-4.00,0.00,-9.00
2024-09-04,AA,1288,N2,ORD,LAX,0030,270.00,1450.00,0.00,1445.00
2024-09-05,AA,12,,LAX,JFK,2330,325.00,,1.00,
2024-09-05,AA,13,,LAX,JFK,2330,325.00,,1.00,
"""
HEADER, BODY = EXPORT.split("\n", 1)
REPORTING = "FlightDate,Reporting_Airline,Flight_Number_Reporting_Airline,Tail_Number,Origin,Dest,CRSDepTime,CRSElapsedTime,DepDelay,Cancelled,ArrDelay"  # noqa: E501
MARKETING = "Marketing_Airline_Network,Flight_Number_Marketing_Airline," + REPORTING.replace(
    ",Reporting_Airline", ',"Operating_Airline "'
).replace("Number_Reporting", "Number_Operating")


def zipped(text, name="On_Time_(1987_present)_2024_9.csv"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("readme.html", "<html>FlightDate and Origin</html>")
        archive.writestr(name, text)
    return content.getvalue()


def dated(format):
    text = EXPORT
    for day in (3, 4, 5):
        text = text.replace(f"2024-09-0{day}", format.format(day=day, serial=45535 + day))
    return text


VARIANTS = {
    "monthly zip": zipped(f"{REPORTING}\n{BODY}".replace("\n", ",\n")),
    "marketing": MARKETING + "\n" + "".join(f"UA,9999,{line}\n" for line in BODY.splitlines()),
    "web form": dated("9/{day}/2024 12:00:00 AM").replace("\n", "\r\n"),
    "month first": dated("9/{day}/24"),
    "day first": dated("0{day}/09/2024 00:00"),
    "month names": dated("{day}-Sep-24"),
    "day numbers": dated("{serial}"),
    "German": "\ufeff" + dated("{day}.9.2024").replace(",", ";").replace(".00", ",00").replace("1450,00", "1.450"),
    "lost zeros": EXPORT.replace(".00", "").replace("0605", "605").replace("0030", "30"),
    "clock faces": EXPORT.replace("0605", "6:05").replace("0030", "12:30 AM").replace("2330", "11:30:00 PM"),
    "negatives": EXPORT.replace("-4.00", "(4)").replace("-9.00", "9.00-").replace("1450.00", "1.450E+03"),
    "thousands": EXPORT.replace("1450.00", '"1,450.00"'),
    "title and empty rows": f"Flights, September,,\n\n{HEADER}\n,,,,,,,,,,\n\n{BODY},,,,,,,,,,\n\n",
    "three decimals": EXPORT.replace(".00", ".000"),
    "old Mac line ends": EXPORT.replace("\n", "\r"),
    "null marks": EXPORT.replace(",,", ",\\N,").replace(",\n", ",NULL\n"),
    "tabs and spaces": EXPORT.replace(",", " \t "),
    "empty fields trimmed": EXPORT.replace(",\n", "\n"),
    "header with a last comma": f"{HEADER},\n{BODY}",
    "lower case": EXPORT.lower().rstrip(),
    "several months": EXPORT + "2024-10-01,AA,1,N1,JFK,ORD,0605,150,0,0,0\n",
    "path in a zip": zipped(EXPORT, "../../escaped.csv"),
}


def load(folder, content, name="data", settings=""):
    (folder / "source").mkdir(parents=True)
    (folder / "source" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return build(make_home(folder / "home", settings), folder / "source")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    rows = stored(load(tmp_path_factory.mktemp("clean"), EXPORT), "from flights")
    assert len(rows) == 4
    return rows


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_gives_the_same_flights(tmp_path, clean, variant):
    home = load(tmp_path, VARIANTS[variant], name="it's [mine] *")
    assert stored(home, "from flights") == clean
    assert stored(home, "from rejected_flights") == []
    assert not list(tmp_path.parent.rglob("escaped.csv"))


def test_extracts_of_one_month_add_up_and_raw_files_are_kept(tmp_path):
    rows = numbered([flight(), flight(ORIGIN="ATL"), flight(DEST="ATL")])
    write_csv(tmp_path / "source/jfk.csv", [rows[0], rows[2]])
    atlanta = write_csv(tmp_path / "source/more/atl.csv", rows[1:])
    home = build(make_home(tmp_path / "source" / "home"), tmp_path / "source")
    assert stored(home, "select count(*), (select list(reason) from rejected_flights) from flights") == [
        (3, ["duplicate of another row"])
    ]
    assert next(home.raw.rglob("atl.csv")).read_bytes() == atlanta.read_bytes()


def test_bytes_that_are_not_utf8_keep_aircraft_apart(tmp_path):
    home = load(tmp_path, EXPORT.encode().replace(b"N1,", b"N5\xe4,").replace(b"N2,", b"N5\xe6,"))
    assert stored(home, "select count(*), count(distinct tail) from flights") == [(4, 2)]


@pytest.mark.parametrize(
    "damage",
    [
        EXPORT.replace("N2,", ""),
        EXPORT.replace("N2,", "N2,extra,"),
        EXPORT.replace("N2,", '"N2,'),
        EXPORT.replace(BODY.splitlines()[1] + "\n", "") + "2024-09-04,AA,1288,N2,ORD,LAX,0030,270.00,14",
    ],
)
def test_a_damaged_line_is_rejected_and_its_neighbours_are_not(tmp_path, damage):
    home = load(tmp_path, damage)
    assert stored(home, "select flight_number from flights order by all") == [(7,), (12,), (13,)]
    [(reason, line)] = stored(home, "select reason, damaged_line from rejected_flights")
    assert reason.startswith("wrong number of fields" if damage.endswith("\n") else "the file may be cut short")
    assert line.startswith("2024-09-04,AA,1288")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (EXPORT.replace("DEP_DELAY", "DEP_DELAY_NEW"), "lacks a column for the signed delay .*clipped at zero"),
        (EXPORT.replace("OP_UNIQUE", "MKT_UNIQUE"), "lacks a column for the operating carrier"),
        (EXPORT.replace("CRS_ELAPSED", "AIR"), "lacks a column for the scheduled arrival"),
        (EXPORT.replace("ARR_DELAY", "DEP_DELAY"), "has the column DEP_DELAY twice"),
        (dated("9/3/2024"), "'9/3/2024' could have its month or its day first: set date_order"),
        (EXPORT.encode("utf-16"), "is not UTF-8"),
        (zipped(EXPORT)[:-40], "damaged or incomplete zip"),
        (EXPORT + "x" * 100_000, "line over the limit"),
        (zipped("x" * 100_000), "line over the limit"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=f"mine.csv.*{message}"):
        load(tmp_path, content, "mine.csv")


def test_the_setting_settles_an_ambiguous_date(tmp_path):
    home = load(tmp_path, dated("3/9/2024"), settings='date_order = "day-first"')
    assert stored(home, "select distinct flight_date from flights") == [(date(2024, 9, 3),)]


def test_an_unusable_file_about_other_months_is_passed_over(tmp_path):
    write_csv(tmp_path / "source/old.csv", [flight(FL_DATE="2023-12-01")], without=["ORIGIN"])
    write_csv(tmp_path / "source/new.csv", [flight()])
    assert stored(build(make_home(tmp_path / "home"), tmp_path / "source"), "select count(*) from flights") == [(1,)]


def test_simulated_files_below_a_real_source_are_left_alone(tmp_path):
    write_csv(tmp_path / "source/real.csv", [flight()])
    write_csv(tmp_path / "source/demo/flights.csv", [flight(OP_UNIQUE_CARRIER="Z1")])
    (tmp_path / "source/demo/SIMULATED.txt").touch()
    assert stored(build(make_home(tmp_path / "home"), tmp_path / "source"), "select carrier from flights") == [("AA",)]


@pytest.mark.parametrize(
    ("module", "limit", "unit"),
    [
        (containers, "MAX_FILE_BYTES", "GiB unpacked"),
        (delimited, "MAX_ROWS", "rows:"),
        (delimited, "MAX_RAGGED_LINES", "rows have"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit, unit):
    monkeypatch.setattr(module, limit, 1000)
    with pytest.raises(UserError, match=rf"over the limit of [\d,]+ {unit}"):
        load(tmp_path, zipped(EXPORT + "x\n" * 2000 + BODY * 300))


def test_rows_survive_the_seams_between_blocks(tmp_path, monkeypatch, clean):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 7)
    assert stored(load(tmp_path, EXPORT + "\n\n"), "from flights") == clean


def with_last_field(field, others, last, **changes):
    """A file that ends in this field, with no line break."""
    rows = numbered([flight(**changes) for _ in range(len(others) + 1)])
    names = [*(name for name in rows[0] if name != field), field]
    lines = [
        ",".join(str((row | {field: value})[name]) for name in names)
        for row, value in zip(rows, [*others, last], strict=True)
    ]
    return "\n".join([",".join(names), *lines])


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [
        (with_last_field("ARR_DELAY", [125], 12, DEP_DELAY=128), True),
        (with_last_field("ARR_DELAY", [3, 45], 4, DEP_DELAY=48), True),
        (with_last_field("ARR_DELAY", [125], 125, DEP_DELAY=128), False),
        (with_last_field("ARR_DELAY", [-19] * 12, 5, DEP_DELAY=2), False),
        (with_last_field("TAIL_NUM", ["N101AA"] * 12, "N10"), True),
        (with_last_field("TAIL_NUM", ["N101AA"] * 12, "N102AA"), False),
        (with_last_field("CRS_DEP_TIME", ["0900"] * 12, "09"), True),
        (with_last_field("CRS_DEP_TIME", ["0900"] * 12, '"900"'), False),
    ],
    ids=range(8),
)
def test_a_last_value_that_looks_cut_short_is_not_trusted(tmp_path, text, is_cut):
    home = load(tmp_path, text)
    assert stored(home, "select count(*) from flights") == [(text.count("\n") - is_cut,)]
    assert stored(home, "select count(*) from rejected_flights where reason like '%cut short%'") == [(is_cut,)]

import json
import subprocess
import sys
from datetime import datetime
from importlib.metadata import version

import openpyxl
import pytest

from tests.support import flight, knockon, published, write_csv


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ingest"], "Missing argument"),
        (["ingest", "2024-9"], "'2024-9' is not a month"),
        (["ingest", "2024-09", "2024-08"], "is before the first"),
        (["ingest", "1950-01"], "out of range"),
        (["ingest", "2024-09", "--source", "nowhere"], "does not exist"),
        (["ingest", "2024-08", "--source", "mine.csv"], "holds flights or weather for 2024-08"),
        (["run", "2024-09", "--source", "mine.csv"], "needs flights on at least 3 days"),
        (["run", "2024-09", "--source", "mine.csv", "--models", "best"], "there is no model 'best'"),
        (["run", "2024-09", "--source", "mine.csv", "--train-until", "5 Sept"], "is not a day"),
        (["backfill", "blizzard", "--source", "mine.csv"], "there is no event 'blizzard'"),
        (["sql", "select 1"], "there is no warehouse"),
        (["sql", "select 1", "--out", "rows.xls"], "must end in .csv or .parquet or .json or .xlsx"),
        (["forecast", "mine.csv", "--as-of", "2024-09-03"], "is not a time"),
        (["forecast", "mine.csv", "--as-of", "2024-09-03T10:00"], "has no default model"),
        (["forecast", "mine.csv", "--as-of", "2024-09-03T10:00", "--out", "mine.csv"], "would overwrite"),
        (["restore", "default", "yesterday"], "there is no version"),
        (["status", "--home", "mine.csv"], "must be a folder"),
        (["ingest", "2024-09", "--source", "mine.csv", "--home", "s3://bucket/home"], "not a URL"),
        (["score", "2024-09"], "there are no flights for 2024-09"),
        (["rebuild"], "nothing to rebuild from"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_gets_one_clear_line(tmp_path, arguments, message):
    write_csv(tmp_path / "mine.csv", [flight()])
    result = knockon(*arguments, cwd=tmp_path)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    assert result.stderr.splitlines()[-1].startswith("Error: ")
    assert message in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("knockon.toml", "horizons_min = [0]", "horizons_min.0: Input should be greater than or equal to 1"),
        ("knockon.toml", "[two_stage]\ntrails = 3", "two_stage.trails"),
        ("knockon.toml", "horizons_min = [", "not valid UTF-8 TOML"),
        ("knockon.toml", '[default]\ndevice = "gpu"', "default.device"),
        ("home.json", '{"format_version": 2}', "upgrade knockon"),
    ],
)
def test_a_fault_in_the_home_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    [line] = knockon("status", "--home", tmp_path).stderr.splitlines()
    assert message in line


def test_real_and_simulated_data_never_mix(small_home, tmp_path):
    source = write_csv(tmp_path / "mine.csv", [flight()])
    assert "never mixes" in knockon("ingest", "2024-09", "--source", source, "--home", small_home.root).stderr


def test_sql_prints_text_as_text_and_cannot_write(small_home):
    def sql(query):
        return knockon("sql", query, "--format", "table", "--home", small_home.root)

    printed = sql("select '[bold]x[/bold]' || chr(27) as a, 8.9::float as a, now() is not null").stdout
    assert printed.splitlines()[-1].split() == ["[bold]x[/bold]", "8.9", "true"]
    assert "read-only" in sql("delete from flights").stderr
    assert sql("select nothing from flights").stderr.splitlines()[-1].startswith("Error: Binder Error")


def test_sql_writes_files_in_which_text_stays_text(small_home, tmp_path):
    query = """select '=1+1' as "a ""b", '-5' as number_as_text, -5 as number from range(2000)"""
    for name in ("rows.csv", "rows.parquet"):
        assert knockon("sql", query, "--out", tmp_path / name, "--home", small_home.root).returncode == 0
    assert (tmp_path / "rows.csv").read_text().splitlines() == [
        '"a ""b",number_as_text,number',
        *["'=1+1,-5,-5"] * 2000,
    ]
    assert published(small_home, f"select distinct #1 from '{tmp_path}/rows.parquet'") == [("=1+1",)]
    assert knockon("sql", "select error('no')", "--out", tmp_path / "rows.csv", "--home", small_home.root).returncode
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 2001


def test_piped_sql_is_csv_with_every_row_or_json_on_request(small_home):
    query = "select range as n, '=a,b' as text, 8.9::float as f, 'nan'::double as gap, date '2024-03-01' as day"
    query += " from range(1500)"
    lines = knockon("sql", query, "--home", small_home.root).stdout.splitlines()
    assert lines[:2] == ["n,text,f,gap,day", '0,"\'=a,b",8.9,nan,2024-03-01']
    assert len(lines) == 1501
    printed = knockon("sql", query, "--format", "json", "--limit", 1, "--home", small_home.root).stdout
    assert json.loads(printed) == [{"n": 0, "text": "=a,b", "f": 8.9, "gap": None, "day": "2024-03-01"}]


def test_a_workbook_keeps_types_and_runs_no_formula(small_home, tmp_path):
    query = "select '=1+1' || chr(1) as \"=a\", 2 as n, timestamp '2024-03-01 10:00' as t, [1, 2] as list, null as none"
    assert knockon("sql", query, "--out", tmp_path / "rows.xlsx", "--home", small_home.root).returncode == 0
    header, row = openpyxl.load_workbook(tmp_path / "rows.xlsx").active.rows
    assert [cell.value for cell in row] == ["=1+1 ", 2, datetime(2024, 3, 1, 10), "[1, 2]", None]
    assert {header[0].data_type, row[0].data_type} == {"s"}
    too_many = knockon("sql", "from range(1048576)", "--out", tmp_path / "rows.xlsx", "--home", small_home.root)
    assert "write .csv or .parquet" in too_many.stderr


def test_the_quick_commands_do_not_load_dagster():
    script = "import sys, knockon.cli.main; print({'dagster', 'pandas', 'sklearn', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_version_is_printed():
    assert knockon("--version").stdout == f"knockon {version('knockon')}\n"


@pytest.mark.parametrize(("arguments", "code"), [(["score", "2024-09"], 1), (["score"], 2)])
def test_a_failure_has_its_exit_code_and_is_json_too(arguments, code):
    result = knockon(*arguments, "--json")
    assert result.returncode == code
    assert json.loads(result.stdout)["exit_code"] == code

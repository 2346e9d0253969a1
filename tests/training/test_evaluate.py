"""Scoring anyone's forecasts."""

import pyarrow as pa
import pytest

from knockon.errors import UserError
from knockon.sources.forecast_files import read_forecasts
from knockon.storage import warehouse
from knockon.training.evaluate import evaluate
from tests.support import knockon, published, write_csv

KEY = "flight_date, carrier, flight_number, origin, dest, horizon_min"
ROW = {"flight_date": "2024-03-12", "carrier": "Z1", "flight_number": 1, "origin": "ORD", "dest": "DEN"}
ROW |= {"horizon_min": 60, "p_late": 0.5}


def table_of(home, query):
    with warehouse.read(home) as db:
        return db.sql(query).to_arrow_table()


def aucs(home, rows, **options):
    found = evaluate(home, read_forecasts(home, rows), None, None, **options).figures.to_pylist()
    return {row["model"]: row for row in found if (row["slice"], row["metric"]) == ("headline", "auc")}


def test_the_stored_models_get_the_figures_of_metrics(trained_home):
    rows = evaluate(trained_home, None, None, None).figures.to_pylist()
    prefixes = {"departure": "", "arrival": "arr_"}
    found = {
        (row["horizon_min"], row["slice"], prefixes[row["target"]] + row["metric"]): row
        for row in rows
        if row["target"] in prefixes
    }
    query = "select horizon_min, slice, metric, value, low from metrics where slice in ('headline', 'all')"
    stored = published(trained_home, query)
    assert len(stored) > 100
    for *key, value, low in stored:
        assert [found[*key]["value"], found[*key]["low"]] == pytest.approx([value, low], abs=1e-5), key
    assert {row["target"] for row in rows} == {"departure", "arrival", "cancellation"}


def test_a_better_forecast_wins_the_paired_test_and_the_same_one_ties(trained_home):
    better = f"select {KEY}, 'oracle' as model, (p_late + is_true) / 2 as p_late from predictions natural join "
    better += "(select * exclude (tail), coalesce(dep_delay_min > 15, false)::int as is_true from flights)"
    same = f"select {KEY}, model, p_late from predictions"
    found = aucs(trained_home, table_of(trained_home, f"from ({better} union all {same}) where horizon_min = 60"))
    assert list(found) == ["default (yours)", "oracle", "default"]
    assert found["default (yours)"]["difference"] == 0
    assert found["oracle"]["against"] == "default"
    assert found["oracle"]["difference_low"] > 0.1
    assert found["oracle"]["p_value"] < 0.001


def test_passing_over_flights_gains_nothing_unless_every_model_does(trained_home):
    rows = table_of(trained_home, f"select {KEY}, p_late from predictions where horizon_min = 15 and carrier = 'Z1'")
    whole, listed = aucs(trained_home, rows), aucs(trained_home, rows, is_listed_only=True)
    assert 0.25 < whole["predictions"]["coverage"] < 0.45
    assert whole["predictions"]["flights"] == whole["default"]["flights"]
    assert whole["predictions"]["difference"] < 0
    assert listed["predictions"]["coverage"] == 1
    assert listed["predictions"]["difference"] == 0


def test_a_spreadsheets_file_is_read_as_a_clean_one(trained_home, tmp_path):
    untidy = {"Flight Date": "13.03.2024", "Carrier": " z1", "Flight Number": "0001", "Origin": "KORD", "Dest": "den"}
    untidy |= {"horizon_min": "60,0", "P_LATE": "12,5%", "delay_p50_min": "NA", "comment": "x"}
    path = write_csv(tmp_path / "predictions.csv", [untidy], delimiter=";")
    clean = pa.Table.from_pylist([ROW | {"flight_date": "2024-03-13", "p_late": 0.125}])
    assert read_forecasts(trained_home, path) == read_forecasts(trained_home, clean)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([ROW, ROW], "2024-03-12 Z11 ORD DEN has two forecasts from mine at 60 minutes"),
        ([ROW | {"p_late": 55}], "55 under p_late is not a chance from 0 to 1"),
        ([ROW | {"p_late": "high"}], "'high' under p_late is not a number"),
        ([ROW | {"delay_p50_min": "1,200"}], "a decimal mark or a thousands mark"),
        ([ROW | {"p_late": ""}], "has no forecast"),
        ([ROW | {"horizon_min": 0}], "is not a lead time"),
        ([ROW | {"origin": ""}], "have no origin"),
        ([ROW | {"flight_date": "2019-03-12"}], "of no stored flight"),
        ([{name: ROW[name] for name in ROW if name != "horizon_min"}], "lacks a column for horizon_min"),
    ],
)
def test_a_faulty_file_is_explained(trained_home, tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        evaluate(trained_home, read_forecasts(trained_home, write_csv(tmp_path / "mine.csv", rows)), None, None)


def test_the_command_leaves_out_a_model_that_has_scored_only_some_of_the_days(trained_home, tmp_path):
    query = f"select {KEY}, origin_mean_delay_3h_min as delay_p50_min from features where horizon_min = 60"
    published(trained_home, f"copy ({query} and flight_date > '2024-03-07') to '{tmp_path}/mine.parquet'")
    result = knockon(
        "evaluate", tmp_path / "mine.parquet", "--out", tmp_path / "figures.json", "--home", trained_home.root
    )
    assert "default is left out" in result.stderr
    assert "From 2024-03-08 to 2024-03-13" in result.stdout
    assert result.stdout.splitlines()[-1].split()[:2] == ["60", "mine"]

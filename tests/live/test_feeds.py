"""Files as planners really have them: partial, stale, updated, and with what only they know."""

from datetime import UTC, datetime, timedelta

import pytest

from knockon.live import forecast
from knockon.schema.live import LIVE_FORECASTS
from tests.live.support import LEGS, MORNING, forecast_of, schedule, schedule_rows
from tests.support import knockon, published, write_csv

NOON = datetime(2024, 5, 20, 17)  # in Chicago; the first leg was due two hours before
EVENING = datetime(2024, 5, 20, 18)


@pytest.fixture
def forecasts(trained_home, tmp_path):
    return lambda as_of, *legs, **changes: forecast_of(trained_home, schedule(tmp_path, *legs, **changes), as_of)


def column(rows, name):
    return [row[name] for row in rows]


def shuttle(carrier="Z1", origin="ORD", heard_until=NOON, first_number=1):
    """A departure every ten minutes from 08:00 in Chicago, each on time if it has been heard of."""
    rows = []
    for index in range(40):
        due = datetime(2024, 5, 20, 13) + timedelta(minutes=10 * index)
        times = {
            "sched_dep_time": due,
            "sched_arr_time": due + timedelta(hours=5),
            "dep_time": due <= heard_until and due,
        }
        row = {"flight_date": "2024-05-20", "carrier": carrier, "flight_number": first_number + index}
        row |= {"origin": origin, "dest": "DEN", "tail": f"N{first_number + index}Z"}
        rows.append(row | {name: f"{time:%Y-%m-%dT%H:%M}Z" if time else "" for name, time in times.items()})
    return rows


def test_an_airborne_flight_gets_an_arrival_time_that_is_still_to_come(forecasts):
    (flying, waiting, _), _ = forecasts(NOON, dep_time=["11:00", "", ""])
    assert (flying["status"], flying["p_late"]) == ("airborne", None)
    assert flying["forecast_dep_utc"] == datetime(2024, 5, 20, 16)
    assert NOON < flying["forecast_arr_p10_utc"] <= flying["forecast_arr_utc"] <= flying["forecast_arr_p90_utc"]
    assert 40 < flying["arr_delay_p50_min"] < 75
    assert flying["forecast_arr_local"] == flying["forecast_arr_utc"] - timedelta(hours=6)
    assert waiting["reasons"].startswith("inbound Z11 from ORD is on its way, and the aircraft should be ready")
    assert abs(waiting["arr_delay_p50_min"] - waiting["delay_p50_min"]) < 15


def test_a_file_without_arrivals_is_not_a_sky_full_of_late_aircraft(forecasts):
    moment, left = datetime(2024, 5, 20, 18), ["10:00", "", ""]
    (without, _), notes = forecasts(moment, dep_time=left)
    (given, _), _ = forecasts(moment, dep_time=left, arr_time=["11:27", "", ""])
    assert "no arrival has been heard of for Z1" in notes
    assert without["p_late"] == pytest.approx(given["p_late"], abs=0.06)


def test_a_stale_feed_is_forecast_from_its_last_news(trained_home, tmp_path):
    heard = NOON - timedelta(hours=2)
    path = write_csv(tmp_path / "today.csv", shuttle(heard_until=heard))
    (stale, notes), (then, fresh_notes) = (forecast_of(trained_home, path, moment) for moment in (NOON, heard))
    assert "its last news is from 2024-05-20 15:00 UTC, 120 minutes earlier" in notes
    assert "stale" not in fresh_notes
    assert column(stale, "p_late") == pytest.approx(column(then, "p_late"))
    assert column(stale, "status") == ["airborne"] * 13 + ["unreported"] * 12 + ["scheduled"] * 15


@pytest.mark.parametrize(
    ("silent", "words"),
    [({"carrier": "Z2"}, "of carrier(s) Z2 since 15:00"), ({"origin": "MDW"}, "heard of from MDW since 15:00")],
)
def test_silence_from_one_carrier_or_airport_is_no_meltdown(trained_home, tmp_path, silent, words):
    def forecast_with(heard_until):
        rows = shuttle() + shuttle(**silent, heard_until=heard_until, first_number=100)
        rows, notes = forecast_of(trained_home, write_csv(tmp_path / "today.csv", rows), NOON)
        return [row for row in rows if row["status"] == "scheduled"], notes

    (fresh, fresh_notes), (partly_silent, notes) = map(forecast_with, (NOON, NOON - timedelta(hours=2)))
    assert words in notes
    assert "15:00" not in fresh_notes
    assert column(partly_silent, "p_late") == pytest.approx(column(fresh, "p_late"), abs=0.2)


def test_flights_that_wait_with_estimates_are_a_real_stoppage(trained_home, tmp_path):
    held = shuttle(origin="MDW", heard_until=NOON - timedelta(hours=2), first_number=100)
    rows = shuttle() + [row if row["dep_time"] else row | {"etd": "15:00"} for row in held]
    rows, notes = forecast_of(trained_home, write_csv(tmp_path / "today.csv", rows), NOON)
    assert "MDW since" not in notes
    assert column(rows, "status").count("overdue") == 12


def test_silence_after_long_delays_is_a_real_stoppage(trained_home, tmp_path):
    late = shuttle(origin="MDW", heard_until=NOON - timedelta(hours=3), first_number=100)
    rows = shuttle() + [row | {"dep_time": "10:00"} if row["dep_time"] else row for row in late]
    rows, notes = forecast_of(trained_home, write_csv(tmp_path / "today.csv", rows), NOON)
    assert "MDW since" not in notes
    assert column(rows, "status").count("overdue") == 18


def test_a_schedule_with_no_actual_times_has_nothing_overdue(forecasts):
    rows, notes = forecasts(NOON)
    assert "no actual times" in notes
    assert column(rows, "status") == ["scheduled", "scheduled"]
    assert max(column(rows, "p_late")) < 0.5


def test_a_cancelled_flight_is_cancelled_and_frees_its_aircraft(forecasts):
    legs = [("ORD", "DEN", "08:00", "09:30"), ("ORD", "ATL", "09:30", "12:30")]
    (cancelled, freed), notes = forecasts(MORNING, legs, cancelled=[1, 0])
    (_, alone), _ = forecasts(MORNING, legs, cancelled=[1, 0], tail=["N2Z", "N1Z"])
    assert "today's state" in notes
    assert (cancelled["status"], cancelled["p_cancel"], cancelled["p_late"]) == ("cancelled", 1, None)
    assert cancelled["tail"] == "N1Z"
    assert (freed["warning"], freed["p_late"]) == (None, alone["p_late"])


def test_in_a_record_a_cancellation_and_an_estimate_are_not_yet_known(forecasts):
    changes = {"dep_time": ["10:00", "", "16:30"], "cancelled": [0, 1, 0]}
    rows, notes = forecasts(MORNING, **changes, etd=["13:00", "", ""])
    assert "taken for a record" in notes
    assert column(rows, "status") == ["scheduled"] * 3
    assert column(rows, "p_late") == column(forecasts(MORNING, **changes)[0], "p_late")


def test_a_stray_later_time_does_not_make_a_record(trained_home, tmp_path):
    rows = shuttle()
    rows[-1] |= {"dep_time": "23:00"}
    rows[-2] |= {"cancelled": 1}
    found, notes = forecast_of(trained_home, write_csv(tmp_path / "today.csv", rows), NOON)
    assert "today's state, so all that it says counts as known, but for 1 flight(s)" in notes
    assert column(found, "status")[-2:] == ["cancelled", "scheduled"]


def test_an_estimate_sets_the_median_and_rolls_on_to_the_next_leg(forecasts):
    plain, _ = forecasts(MORNING)
    (first, second, _), _ = forecasts(MORNING, est_dep_time=["12:00", "", ""])
    assert first["delay_p50_min"] == pytest.approx(120, abs=2)
    assert first["reasons"].startswith("an estimate in the file (+")
    assert first["arr_delay_p50_min"] > 100
    assert second["delay_p50_min"] > 60
    assert first["at_stake_min"] - first["knock_on_min"] < 30
    on_time, _ = forecasts(MORNING, est_dep_time=["10:00", "12:15", "16:30"])
    assert column(on_time, "p_late") == column(plain, "p_late")


def test_an_estimated_arrival_counts_for_the_flight_and_for_its_next_leg(forecasts):
    (flying, waiting, _), _ = forecasts(NOON, dep_time=["10:00", "", ""], eta=["13:00", "", ""])
    assert flying["forecast_arr_local"] == datetime(2024, 5, 20, 13)
    assert waiting["delay_p50_min"] > 60


def test_a_later_row_updates_an_earlier_one_field_by_field(trained_home, tmp_path):
    first, *others = schedule_rows()
    key = {name: first[name] for name in ("flight_date", "carrier", "flight_number", "origin", "dest")}
    rows = [first | {"dep_time": "10:05", "gate": "B1"}, *others, key | {"dep_time": "11:00"}]
    found, notes = forecast_of(trained_home, write_csv(tmp_path / "today.csv", rows), NOON)
    assert "1 row(s) repeat a flight" in notes
    assert len(found) == 3
    assert (found[0]["forecast_dep_local"], found[0]["gate"]) == (datetime(2024, 5, 20, 11), "B1")


def test_a_flight_that_has_arrived_has_left(forecasts):
    rows, _ = forecasts(EVENING, arr_time=["11:35", "", ""])
    assert column(rows, "flight_number") == [2, 3]


@pytest.mark.parametrize("leg", [("DEN", "ORD", "10:30", "14:00"), ("ATL", "ORD", "14:00", "15:00")])
def test_an_impossible_rotation_is_flagged_and_forecast_without_its_aircraft(forecasts, leg):
    (_, second), notes = forecasts(MORNING, [LEGS[0], leg])
    (_, without_tail), _ = forecasts(MORNING, [LEGS[0], leg], tail=["N1Z", ""])
    assert second["warning"] == "impossible rotation: N1Z is not due into DEN on Z11 until 17:30 UTC"
    assert "impossible rotation" in notes
    assert second["p_late"] == without_tail["p_late"] < 0.5


@pytest.mark.parametrize(
    "changes",
    [
        {"carrier": ["AAL"], "flight_number": ["AAL 1"], "origin": ["KORD"], "dest": ["kden"]},
        {"flight_number": ["aa1"]},
        {"sched_dep_time": ["2024-05-20T15:00:00Z"], "sched_arr_time": ["2024-05-20 13:30-04:00"]},
        {"sched_dep_time": ["1500Z"], "sched_arr_time": ["17:30 UTC"]},
        {"sched_dep_time": ["11:00 EDT"], "sched_arr_time": ["2024-05-20 11:30 AM MDT"]},
    ],
)
def test_codes_and_zones_as_feeds_write_them(forecasts, changes):
    [row], _ = forecasts(MORNING, LEGS[:1], **{"carrier": ["AA"]} | changes)
    assert [row[name] for name in ("carrier", "flight_number", "origin", "dest")] == ["AA", 1, "ORD", "DEN"]
    assert (row["sched_dep_utc"], row["sched_arr_utc"]) == (datetime(2024, 5, 20, 15), datetime(2024, 5, 20, 17, 30))
    assert (row["sched_dep_local"], row["sched_arr_local"]) == (
        datetime(2024, 5, 20, 10),
        datetime(2024, 5, 20, 11, 30),
    )


def test_out_keeps_the_users_own_columns_as_text(trained_home, tmp_path):
    own = {'Crew "A", B': ["007", "", "=1+1"], "Status": ["1.000", "2.000", "3.000"]}
    out = tmp_path / "out.csv"
    result = knockon(
        "forecast", schedule(tmp_path, **own), "--as-of", MORNING, "--out", out, "--home", trained_home.root
    )
    assert result.returncode == 0, result.stderr
    names = [name for name, *_ in published(trained_home, f"describe '{out}'")]
    assert names == [*(each.name for each in LIVE_FORECASTS.columns), 'Crew "A", B', "file_Status"]
    kept = published(trained_home, f"select #{len(names) - 1}, file_Status from read_csv('{out}', all_varchar = true)")
    assert kept == [("007", "1.000"), (None, "2.000"), ("'=1+1", "3.000")]


def test_it_says_when_its_model_is_old_or_learned_from_few_days(trained_home, tmp_path):
    def notes(day):
        path = schedule(tmp_path, flight_date=[day] * 3)
        return " ".join(forecast.from_file(trained_home, path, datetime.fromisoformat(f"{day} 14:00"), None).notes)

    assert "learned from only 21 days" in notes("2024-05-20")
    assert "is old" not in notes("2024-05-20")
    assert "the model is old: its data ends on 2024-03-09, 164 days earlier" in notes("2024-08-20")


def test_the_moment_is_now_by_default(trained_home, tmp_path):
    soon = datetime.now(UTC).date() + timedelta(days=2)
    result = knockon("forecast", schedule(tmp_path, flight_date=[soon] * 3), "--home", trained_home.root)
    assert "3 flights have yet to depart" in result.stdout, result.stderr

import pytest

from knockon.errors import UserError
from knockon.schema import FEATURES, FLIGHTS, WEATHER
from knockon.schema.expectations import EXPECTATIONS
from knockon.storage.check_results import last_pass
from knockon.storage.database import connect, scan, span_of_month
from knockon.storage.partitions import Partition, PartitionSet
from knockon.storage.validation import CheckError, validate
from tests.support import (
    SMALL_MONTHS,
    build,
    revise,
    stored,
)

FEBRUARY, MARCH = SMALL_MONTHS


def test_a_large_month_is_judged_by_its_extremes_as_it_would_be_whole(home, source, monkeypatch):
    monkeypatch.setattr("knockon.storage.validation.MOST_ROWS_CHECKED_WHOLE", 0)
    revise(source, MARCH, lambda rows: [row | {"CRSArrTime": "1201"} for row in rows[:40]] + rows[40:])
    build(home, source, [MARCH], ["features"])
    result = last_pass(Partition(home, FLIGHTS, MARCH))
    [clocks] = [rule for rule in result.rules if rule.column == "arr_clock_error_min"]
    real = "count(*), count(*) filter (arr_clock_error_min != 0), max(arr_clock_error_min)::varchar"
    expected = stored(home, f"select {real} from flights where month(flight_date) = 3")
    assert [(result.rows, clocks.breaking_rows, clocks.highest)] == expected
    assert clocks.breaking_rows > 30
    revise(source, MARCH, lambda rows: [row | {"CRSArrTime": "1201"} for row in rows[:400]] + rows[400:])
    with pytest.raises(UserError, match=r"arr_clock_error_min: [34]\d\d of 1,3\d\d rows"):
        build(home, source, [MARCH])


# For each expectation that is not a required value or a bound, a change to every row that must fail it.
PLANTED = {
    (FLIGHTS, "rows_with_key"): {"flight_number": "1"},
    (FLIGHTS, "actual_block_min"): {"arr_utc": "dep_utc"},
    (FLIGHTS, "en_route_delay_min"): {"arr_delay_min": "dep_delay_min + 1441"},
    (FLIGHTS, "arr_clock_error_min"): {"arr_clock_error_min": "60"},
    (WEATHER, "rows_with_key"): {"airport": "'ORD'"},
    (FEATURES, "rows_with_key"): {"horizon_min": "15"},
    (FEATURES, "unexpected_cutoff_utc"): {
        "cutoff_utc": "cutoff_utc - interval 1 hour",
        "sched_dep_utc": "sched_dep_utc - interval 1 hour",
    },
    (FEATURES, "wait_after_cutoff_min"): {"cutoff_utc": "sched_dep_utc"},
    (FEATURES, "inbound_seen_ahead_min"): {"prev1_arr_delay_min": "prev1_gap_min - horizon_min + 1"},
}


def planted_changes(table):
    """For each of the table's expectations, new values for some columns that it must refuse."""
    for expectation in EXPECTATIONS[table.name]:
        name, measure = expectation.column, expectation.column.removeprefix("reported_")
        if expectation.condition == "not null":
            yield name, {name: "null"}
        elif name in table.bounds:
            yield name, {name: str(table.bounds[name][1] + 1)}
        elif measure in table.bounds:
            # This is how cleaning stores a value that is out of bounds.
            yield name, {measure: "null", "impossible_values": f"'{measure}={table.bounds[measure][1] + 1}'"}
        else:
            yield name, PLANTED[table, name]


@pytest.mark.parametrize("table", [FLIGHTS, WEATHER, FEATURES], ids=lambda table: table.name)
def test_every_expectation_can_fail(home, table):
    partition = Partition(home, table, MARCH)
    with connect(home, **span_of_month(MARCH), horizons_min=home.settings.horizons_min) as db:
        PartitionSet.of(home, FLIGHTS).bind(db)
        db.execute(f"create table good as {scan([partition.path])}; create view draft as from good")
        validate(db, partition)
        for column, changes in planted_changes(table):
            replaced = ", ".join(f"cast_to_type({value}, {name}) as {name}" for name, value in changes.items())
            db.execute(f"create or replace view draft as select * replace ({replaced}) from good")
            with pytest.raises(CheckError, match=rf"[:|] {column}: [\d,]+ of"):
                validate(db, partition)

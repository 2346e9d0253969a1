"""Small files of today's flights, and whole days of the stored ones."""

from datetime import datetime

from knockon.live import forecast
from knockon.live.output import all_flights
from tests.support import published, write_csv

LEGS = [("ORD", "DEN", "10:00", "11:30"), ("DEN", "ORD", "12:15", "15:45"), ("ORD", "ATL", "16:30", "19:30")]
MORNING, NOON = datetime(2024, 5, 20, 14), datetime(2024, 5, 20, 17)
STORED_DAYS = """
select flight_date, carrier, flight_number, origin, dest, tail, strftime(sched_dep_local, '%H%M') as sched_dep_time,
    sched_block_min as crs_elapsed_time, dep_delay_min as dep_delay, arr_delay_min as arr_delay,
    arr_delay_min as div_arr_delay, taxi_out_min as taxi_out, is_cancelled as cancelled, is_diverted as diverted
from flights where flight_date between '{}' and '{}'"""


def schedule_rows(legs=LEGS, **changes):
    return [
        {"flight_date": "2024-05-20", "carrier": "Z1", "flight_number": number, "origin": origin, "dest": dest}
        | {"tail": "N1Z", "sched_dep_time": leaves, "sched_arr_time": lands}
        | {name: values[number - 1] for name, values in changes.items()}
        for number, (origin, dest, leaves, lands) in enumerate(legs, 1)
    ]


def schedule(folder, legs=LEGS, **changes):
    return write_csv(folder / "today.csv", schedule_rows(legs, **changes))


def hub_day():
    """At NOON, N101Z is flying into DEN 100 minutes late, and N102Z waits there for a later flight."""
    legs = [*LEGS, ("ORD", "DEN", "07:00", "08:30"), ("DEN", "ATL", "13:30", "18:20"), ("ATL", "ORD", "19:05", "20:05")]
    actual = {"dep_time": ["11:40", "", "", "07:00", "", ""], "arr_time": ["", "", "", "08:30", "", ""]}
    return schedule_rows(legs, tail=["N101Z"] * 3 + ["N102Z"] * 3, **actual)


def stored_days_as_file(home, path, first_day, last_day):
    published(home, f"copy ({STORED_DAYS.format(first_day, last_day)}) to '{path}'")
    return path


def forecast_of(home, path, as_of):
    """The rows that --out writes, and the notes."""
    live = forecast.from_file(home, path, as_of, None)
    return all_flights(live, live.predictions()).to_pylist(), " | ".join(live.notes)

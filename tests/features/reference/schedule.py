"""The inputs that the schedule alone gives. Cancelled flights count, since they were scheduled."""

from tests.features.reference.arithmetic import HOUR


def schedule_inputs(flights, flight):
    aircraft_day = flights.where(date=flight.date, carrier=flight.carrier, tail=flight.tail)
    first_stop = flights.where(date=flight.date, carrier=flight.carrier, number=flight.number)[0]
    return {
        "month_of_year": flight.date.month,
        "day_of_week": flight.date.isoweekday(),
        "dep_hour": flight.local_minute / HOUR,
        "arr_hour": (flight.local_minute + flight.sched_block) / HOUR,
        "sched_block_min": flight.sched_block,
        "distance_km": flight.distance_km,
        "origin_size_class": size_class(len(flights.where(date=flight.date, origin=flight.origin))),
        "dest_size_class": size_class(len(flights.where(date=flight.date, origin=flight.dest))),
        "origin_density": len(flights.where(origin=flight.origin, sched_dep_hour=flight.sched_dep_hour)) - 1,
        "dest_arrival_density": len(flights.where(dest=flight.dest, sched_arr_hour=flight.sched_arr_hour)) - 1,
        "hub_departures": len(flights.where(date=flight.date, carrier=flight.carrier, origin=flight.origin)),
        "leg_number": aircraft_day.index(flight) + 1 if flight.tail else None,
        "since_first_stop_min": flight.sched_dep - first_stop.sched_dep,
    }


def size_class(departures):
    if departures >= 200:
        return "large"
    if departures >= 50:
        return "medium"
    if departures >= 10:
        return "small"
    return "minor"

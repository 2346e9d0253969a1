"""Which rows `features` has, and all the inputs of one row."""

from tests.features.reference.arithmetic import clamp, times
from tests.features.reference.en_route import en_route_inputs
from tests.features.reference.flights import Flights
from tests.features.reference.history import history_inputs
from tests.features.reference.readiness import readiness_inputs
from tests.features.reference.rotation import rotation_inputs
from tests.features.reference.schedule import schedule_inputs
from tests.features.reference.tafs import taf_inputs
from tests.features.reference.traffic import traffic_inputs
from tests.features.reference.weather import weather_inputs

HORIZONS = (15, 60, 180, 360, 1440)
LOW_VISIBILITY_KM = 4.8


def rows_of_month(network, month):
    """Each flight that was still on the gate at a cutoff, as the flights that it can see, itself and the horizon."""
    # A month reads no flights of the month after it.
    flights = Flights(flight for flight in network if f"{flight.date:%Y-%m}" <= month)
    return [
        (flights, flight, horizon)
        for flight in flights.all
        if f"{flight.date:%Y-%m}" == month
        for horizon in HORIZONS
        if flight.sched_dep - horizon < flight.waits_until
    ]


def all_inputs(weather, tafs, flights, flight, horizon):
    cutoff = flight.sched_dep - horizon
    inputs = {
        **schedule_inputs(flights, flight),
        **rotation_inputs(flight, cutoff),
        **readiness_inputs(flights, flight, cutoff),
        **traffic_inputs(flights, flight, cutoff),
        **history_inputs(flights, flight, cutoff),
        **en_route_inputs(flights, flight, cutoff),
        **weather_inputs(weather, "origin", flight.origin, cutoff),
        **weather_inputs(weather, "dest", flight.dest, cutoff),
        **taf_inputs(tafs, flights, flight, cutoff),
    }
    peak = inputs["origin_peak_capacity"]
    return inputs | {
        "origin_utilisation": inputs["origin_density"] / peak if peak else None,
        "hour_x_low_visibility": hour_if_low_visibility(inputs["dep_hour"], inputs["origin_visibility_km"]),
        "turn_x_severity": times(clamp(inputs["prev1_gap_min"], 0, 300), inputs["origin_weather_severity"]),
    }


def hour_if_low_visibility(dep_hour, visibility_km):
    if visibility_km is None:
        return None
    return dep_hour if visibility_km < LOW_VISIBILITY_KM else 0

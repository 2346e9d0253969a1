"""The inputs that come from TAFs. Each is named after a place and a measure, as in `dest_taf_thunder`."""

from knockon.models.traits import Effect, InputTraits, Source, Theme
from knockon.schema.columns import Column, Known

SEVERITY = "an index that adds up thunder, snow, freezing rain, precipitation, gusts, low visibility and a low ceiling"
AROUND = "averaged from 2 hours before to 2 after"

# Each measure's meaning and unit. All but the visibility and the ceiling rise as the weather worsens.
MEASURES = {
    "wind_ms": ("wind speed", "m/s"),
    "gust_ms": ("gust speed, or else the wind's", "m/s"),
    "visibility_km": ("visibility, up to 10", "km"),
    "ceiling_m": ("ceiling, up to 3,000", "m"),
    "thunder": ("thunder, from 0 to 1", ""),
    "snow": ("snow or ice pellets, from 0 to 1", ""),
    "freezing_rain": ("freezing rain or drizzle, from 0 to 1", ""),
    "precipitation": ("precipitation, from 0 for none to 3 for heavy", ""),
    "severity": (f"severity, {SEVERITY}", ""),
    "severity_around": (f"severity, {AROUND}", ""),
    "severity_6h": ("severity, averaged over the 6 hours before", ""),
    "severity_12h": ("severity, averaged over the 12 hours before", ""),
    "thunder_around": (f"thunder, {AROUND}", ""),
    "snow_12h": ("snow, averaged from 12 hours before to 2 after", ""),
    "precipitation_around": ("precipitation, averaged from 3 hours before to 3 after", ""),
}
LOWERING = ("visibility_km", "ceiling_m")

PLACES = {
    "origin": ("the origin in the hour of departure", Theme.ORIGIN_TAF),
    "dest": ("the destination in the hour of arrival", Theme.DEST_TAF),
    "prev1": ("the previous leg's origin in the hour that it is due out, if that is still to come", Theme.NETWORK_TAF),
    "prev2": ("the same for the leg before that", Theme.NETWORK_TAF),
    "nearby": ("the day's three busiest airports within 150 km of the origin, as it is due out", Theme.ORIGIN_TAF),
    "hubs": ("the carrier's three busiest airports of the day, as it is due out", Theme.NETWORK_TAF),
}
TAF_MEASURES = {
    "origin": tuple(MEASURES),
    "dest": ("gust_ms", "ceiling_m", "severity_around", "thunder_around", "snow_12h"),
    "prev1": ("severity_around",),
    "prev2": ("severity_around",),
    "nearby": ("severity_around", "severity_6h", "precipitation_around"),
    "hubs": ("severity_around", "severity_12h"),
}


def _input(place: str, measure: str) -> Column:
    (where, theme), (meaning, unit) = PLACES[place], MEASURES[measure]
    sources = Source.TAFS | Source.TAILS if place.startswith("prev") else Source.TAFS
    traits = InputTraits(theme, sources, Effect.LOWERS if measure in LOWERING else Effect.RAISES)
    return Column(
        f"{place}_taf_{measure}", "float", Known.CUTOFF, f"Forecast for {where}: {meaning}", unit, traits=traits
    )


TAF_INPUTS = tuple(_input(place, measure) for place, measures in TAF_MEASURES.items() for measure in measures)
# No model reads this. A live forecast tells by it that its TAFs are old.
TAF_AGE = Column("origin_taf_age_min", "float", Known.CUTOFF, "Age of the TAF for the origin", "minutes")

"""The flights, the source rows that were rejected, and what is derived from the flights alone."""

from knockon.rules import EXTREME_MIN, HISTORY_DAYS, SWAPPED_TURN_MIN
from knockon.schema.columns import AIRPORT, FLIGHT_KEY, KEY, MONTH, SCHED_DEP, Column, Known, Table

CAUSES = {
    "carrier": "the carrier",
    "weather": "extreme weather",
    "nas": "the airspace system, ordinary weather included",
    "security": "security",
    "late_aircraft": "a late inbound aircraft",
}
TAIL = Column("tail", "varchar", Known.HINDSIGHT, "Aircraft that flew, which may not be the one planned")
DELAY_BOUNDS = (-720, 10_080)

FLIGHTS = Table(
    "flights",
    "One row per scheduled flight, cancelled ones too.",
    (
        *FLIGHT_KEY,
        TAIL,
        *(
            Column(f"{end}_{part}", "varchar", Known.SCHEDULE, f"{name}'s {meaning}")
            for end, name in (("origin", "Origin"), ("dest", "Destination"))
            for part, meaning in (("city", "city as BTS names it, such as Atlanta, GA"), ("state", "state code"))
        ),
        SCHED_DEP,
        Column("sched_arr_utc", "timestamp", Known.SCHEDULE, "Scheduled arrival", "UTC", is_required=True),
        Column("sched_dep_local", "timestamp", Known.SCHEDULE, "Scheduled departure on the origin's clock"),
        Column("sched_block_min", "integer", Known.SCHEDULE, "Scheduled gate-to-gate time", "minutes", (1, 1439)),
        Column("distance_km", "integer", Known.SCHEDULE, "Great-circle distance between the airports", "km"),
        Column("dep_utc", "timestamp", Known.OFF_BLOCK, "Off-block time; a cancelled flight can have one", "UTC"),
        Column("arr_utc", "timestamp", Known.ON_BLOCK, "On-block time at the scheduled destination", "UTC"),
        Column(
            "dep_delay_min", "integer", Known.OFF_BLOCK, "Departure delay; early is negative", "minutes", DELAY_BOUNDS
        ),
        Column("arr_delay_min", "integer", Known.ON_BLOCK, "Arrival delay; early is negative", "minutes", DELAY_BOUNDS),
        Column("taxi_out_min", "integer", Known.WHEELS_OFF, "Time from off-block to wheels-off", "minutes"),
        Column("taxi_in_min", "integer", Known.ON_BLOCK, "Time from wheels-on to on-block", "minutes"),
        Column(
            "first_dep_utc",
            "timestamp",
            Known.HINDSIGHT,
            "First off-block of a flight that returned to its gate",
            "UTC",
        ),
        Column(
            "gate_return_total_min", "integer", Known.HINDSIGHT, "Time off the gate before returns to it", "minutes"
        ),
        Column("gate_return_longest_min", "integer", Known.HINDSIGHT, "The longest of those times", "minutes"),
        Column("is_cancelled", "boolean", Known.HINDSIGHT, "The flight was cancelled", is_required=True),
        Column(
            "cancellation_cause",
            "varchar",
            Known.HINDSIGHT,
            "Reported cause: carrier, weather, nas, security, or section_511b for code E",
        ),
        Column(
            "is_diverted", "boolean", Known.HINDSIGHT, "The flight landed elsewhere first; null if its file cannot tell"
        ),
        Column(
            "is_extreme",
            "boolean",
            Known.HINDSIGHT,
            f"It flew, and left over {EXTREME_MIN} minutes late",
            is_required=True,
        ),
        *(
            Column(
                f"{cause}_delay_min", "integer", Known.HINDSIGHT, f"Arrival delay reported as due to {who}", "minutes"
            )
            for cause, who in CAUSES.items()
        ),
        Column("repair", "varchar", Known.HINDSIGHT, "What was repaired from the row's other fields, if anything"),
        Column("is_anomaly", "boolean", Known.HINDSIGHT, "Clustering found few flights like it in its month"),
        Column(
            "arr_clock_error_min",
            "integer",
            Known.SCHEDULE,
            "The file's scheduled arrival clock minus the one computed from departure and block time",
            "minutes",
            is_published=False,
        ),
    ),
    KEY,
    order=KEY,
    code_version=3,
)

# The fields of a flight that knockon reads, with their headers in BTS's monthly zips and in the web form's export.
# Where a file has several of a field's headers, the first one listed is used.
SOURCE_FIELDS = {
    "flight_date": ("FlightDate", "FL_DATE"),
    "year": ("Year",),
    "month_number": ("Month",),
    "day_of_month": ("DayofMonth",),
    "carrier": (
        "IATA_CODE_Reporting_Airline",
        "IATA_Code_Operating_Airline",
        "OP_CARRIER",
        "Reporting_Airline",
        "Operating_Airline",
        "OP_UNIQUE_CARRIER",
    ),
    "flight_number": (
        "Flight_Number_Reporting_Airline",
        "Flight_Number_Operating_Airline",
        "OP_CARRIER_FL_NUM",
    ),
    "origin": ("Origin",),
    "dest": ("Dest",),
    "tail": ("Tail_Number", "TAIL_NUM"),
    "sched_dep_time": ("CRS_DEP_TIME",),
    "sched_arr_time": ("CRS_ARR_TIME",),
    "sched_elapsed": ("CRS_ELAPSED_TIME",),
    "dep_time": ("DEP_TIME",),
    "arr_time": ("ARR_TIME",),
    "dep_delay": ("DEP_DELAY",),
    "arr_delay": ("ARR_DELAY",),
    "dep_delay_clipped": ("DepDelayMinutes", "DEP_DELAY_NEW"),
    "arr_delay_clipped": ("ArrDelayMinutes", "ARR_DELAY_NEW"),
    "diverted_arr_delay": ("DIV_ARR_DELAY",),
    "taxi_out": ("TAXI_OUT",),
    "taxi_in": ("TAXI_IN",),
    "cancelled": ("Cancelled",),
    "cancellation_code": ("CANCELLATION_CODE",),
    "diverted": ("Diverted",),
    "codeshare_swap": ("Duplicate", "DUP"),
    **{f"{cause}_delay": (f"{cause.upper()}_DELAY",) for cause in CAUSES},
    "origin_city": ("OriginCityName",),
    "origin_state": ("OriginState", "ORIGIN_STATE_ABR"),
    "dest_city": ("DestCityName",),
    "dest_state": ("DestState", "DEST_STATE_ABR"),
    "first_dep_time": ("FirstDepTime",),
    "gate_return_total": ("TotalAddGTime",),
    "gate_return_longest": ("LongestAddGTime",),
}

REJECTED_FLIGHTS = Table(
    "rejected_flights",
    "One row per source row that is not in flights: its fields as read, and the reason.",
    (
        MONTH,
        Column("reason", "varchar", Known.HINDSIGHT, "Why the row was left out"),
        Column("source_file", "varchar", Known.HINDSIGHT, "Name of the file that held it"),
        *(Column(name, "varchar", Known.HINDSIGHT, f"{names[0]}, as read") for name, names in SOURCE_FIELDS.items()),
        Column(
            "damaged_line",
            "varchar",
            Known.HINDSIGHT,
            "The whole line, where it could not be split into fields, or may be cut short",
        ),
    ),
    key=(),
    code_version=3,
)

ROTATIONS = Table(
    "rotations",
    "One row per flown leg, linked to the leg that the same aircraft flew before it within three days.",
    (
        *FLIGHT_KEY,
        TAIL,
        Column("leg_number", "integer", Known.HINDSIGHT, "Place among the aircraft's flown legs of that date, from 1"),
        Column("prev_flight_date", "date", Known.HINDSIGHT, "Previous leg's date"),
        Column("prev_flight_number", "integer", Known.HINDSIGHT, "Previous leg's flight number"),
        Column("prev_origin", "varchar", Known.HINDSIGHT, "Previous leg's origin"),
        Column("prev_dest", "varchar", Known.HINDSIGHT, "Previous leg's scheduled destination"),
        Column("prev_arr_delay_min", "integer", Known.HINDSIGHT, "Previous leg's arrival delay", "minutes"),
        Column("sched_turn_min", "integer", Known.HINDSIGHT, "Scheduled time between the two legs", "minutes"),
        Column("actual_turn_min", "integer", Known.HINDSIGHT, "Time from on-block to off-block", "minutes"),
        Column(
            "is_swapped",
            "boolean",
            Known.HINDSIGHT,
            f"Scheduled turn under {SWAPPED_TURN_MIN} minutes: a later swap of aircraft",
        ),
        Column("is_broken", "boolean", Known.HINDSIGHT, "The previous leg did not end at this leg's origin"),
    ),
    KEY,
    order=KEY,
    code_version=1,
)

AIRPORT_STATUS = Table(
    "airport_status",
    "One row per airport and hour, with the four measures of the TFT-DCP paper's section 3.1.3.",
    (
        AIRPORT,
        Column("hour_utc", "timestamp", Known.SCHEDULE, "Start of the hour", "UTC"),
        Column(
            "peak_capacity",
            "integer",
            Known.HOUR,
            f"Most departures in one hour of the past {HISTORY_DAYS} days",
            "flights",
        ),
        Column("density", "integer", Known.SCHEDULE, "Departures scheduled in the hour", "flights"),
        Column("utilisation", "float", Known.HOUR, "Density divided by peak capacity"),
        Column(
            "delay_past_hour_min", "integer", Known.HOUR, "Summed lateness of the last hour's departures", "minutes"
        ),
    ),
    ("airport", "hour_utc"),
    order=("airport", "hour_utc"),
    code_version=1,
)

"""The thresholds and windows that more than one piece of code relies on.

Each constant is also a SQL macro of the same name in lower case, such as `late_min()`. Formulas that use them are in
sql/macros/, and the bounds of a column are in its declaration.
"""

LATE_MIN = 15  # a departure delay above this is late
EXTREME_MIN = 180  # and above this, extreme
LATE_ARRIVAL_MIN = 15  # an arrival delay of this or more is late, as DOT counts
TARMAC_DELAY_MIN = 180  # DOT lists each longer wait on the ground, away from the gate
# For DOT, a flight with so many operations in a month is chronically delayed if most are cancelled or later than this.
CHRONIC_FLIGHTS, CHRONIC_LATE_MIN = 10, 30
DELAY_CAP_MIN = 180  # each delay is capped at this in a mean, so that one day-long delay does not decide it

# BTS gives no time for a cancellation or a diversion, so each counts as known this long after the flight was due.
CANCELLATION_LAG_MIN = 60
DIVERSION_LAG_MIN = 180

# A model learns only what was known by this long after the UTC midnight that follows its last day. That is when the
# next day starts in the easternmost time zone, so the next day's flights have no earlier departure.
DATA_END_MIN = 240

# The logit offset is worked out from about so many flights of the past day. From this horizon on, it also reads fewer
# flights on each of several days, which tell the season.
OFFSET_FLIGHTS_A_DAY, SEASON_FLIGHTS_A_DAY = 2000, 700
OFFSET_DAYS = 7
OFFSET_HORIZON_MIN = 360

# An airport's hour is bad if one in so many of its departures is cancelled or leaves over an hour late.
BAD_HOUR_ONE_IN = 5
FEWEST_OUTLOOK_DEPARTURES = 5  # a quieter hour gets an outlook, but is not measured or fitted on

SWAPPED_TURN_MIN = 15  # no airline plans a shorter turn, so the aircraft was swapped onto the leg later
MINIMUM_TURN_MIN = 30  # assumed wherever no turn time has been learned
LONGEST_TURN_MIN = 300  # a longer stay on the ground is not a turn

LOW_VISIBILITY_KM = 4.8  # 3 statute miles
SHORT_GAP_HOURS = 3  # of missing weather; longer gaps are filled by other rules
# With no neighbour to turn to, the station's own nearest values beat its history for this long.
CARRIED_GAP_HOURS = 6
INTERPOLATED_GAP_HOURS = 12
LONG_GAP_DAYS = 7  # longer gaps are not filled
TAF_HOURS = 33  # a TAF is read for this many clock hours, from that of its issue

LONGEST_HORIZON_MIN = 2880  # with the windows below, a month's features then need only the month before
HISTORY_DAYS = 21  # the window of a flight's history and of an airport's peak capacity
TRAILING_MEAN_DAYS = 14  # the window of the usual turn times, block times and delays
ROTATION_DAYS = 3  # an aircraft's earlier leg is linked only within this many days
EVENT_BASELINE_DAYS = 28  # an extreme event is compared with this many days on either side
MOST_RECOVERY_DAYS = 3  # after an event, that count towards its cost

# How many days before its first flight date a query must read. Flight dates are local, which adds up to a day at each
# end of a window.
CUTOFF_READ_DAYS = LONGEST_HORIZON_MIN // 1440 + 1
HISTORY_READ_DAYS = CUTOFF_READ_DAYS + HISTORY_DAYS + 1
ROTATION_READ_DAYS = ROTATION_DAYS + 2

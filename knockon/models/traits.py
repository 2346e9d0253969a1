"""What a model needs to know about an input besides its values. Each input's declaration states these."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, Flag, IntEnum, auto


class Theme(Enum):
    """The groups of inputs that the reasons for a forecast are given in. Each value is how a reason names it."""

    LEAD_TIME = "the lead time"
    DEST_WEATHER = "the weather at the destination"
    ORIGIN_WEATHER = "the weather at the origin"
    UPLINE_TRAFFIC = "traffic where the aircraft comes from"
    USUAL_PERFORMANCE = "how this carrier and aircraft usually do"
    ROTATION = "the aircraft's earlier legs"
    FLIGHT_HISTORY = "this flight's record"
    SCHEDULE = "the time of day and the schedule"
    INBOUND_TRAFFIC = "inbound traffic at the origin"
    DEST_TRAFFIC = "traffic at the destination"
    ORIGIN_TRAFFIC = "traffic at the origin"
    CARRIER_TRAFFIC = "the carrier's day"
    ORIGIN_TAF = "the weather forecast at and near the origin"
    DEST_TAF = "the weather forecast at the destination"
    NETWORK_TAF = "the weather forecast up the line and at the carrier's hubs"
    EN_ROUTE = "the time between the gates"  # only the forecast of the arrival reads these


class Source(Flag):
    """The data that an input is computed from, of the kinds that a user may lack on the day."""

    NONE = 0
    TAILS = auto()
    WEATHER = auto()
    HISTORY = auto()  # flights from a day or more before the cutoff
    TAFS = auto()


class Effect(IntEnum):
    """Which way a higher value can move the chance of a delay. The numbers are XGBoost's monotone constraints."""

    LOWERS = -1
    EITHER = 0
    RAISES = 1


@dataclass(frozen=True)
class InputTraits:
    theme: Theme
    sources: Source = Source.NONE
    effect: Effect = Effect.EITHER


TraitsByInput = Mapping[str, InputTraits]

"""Times and flights as people type them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from knockon.errors import UserError
from knockon.sources.airports import airport_code
from knockon.sources.carriers import IATA_CODES
from knockon.sources.clocks import ZONE_HOURS, ZONE_NAME

FLIGHT_NAME = rf"({'|'.join(IATA_CODES)}|[A-Z0-9]{{2}})[ -]?([0-9]{{1,5}})(?:[ :@/]([A-Z0-9]{{3,4}}))?"


def parse_time(text: str) -> datetime:
    """A time in UTC, to the minute. One with a zone is converted."""
    cleaned, zone = re.findall(rf"(?s)(.*?)\s*({ZONE_NAME})?$", text.strip().upper())[0]
    if cleaned == "NOW":
        cleaned = datetime.now(UTC).isoformat()
    try:
        moment = datetime.fromisoformat(re.sub(r"(?<=[T ])(\d:)", r"0\1", cleaned))
    except ValueError:
        moment = None
    if moment is None or len(cleaned) <= len("2024-09-08") or not 1987 <= moment.year < 2200:
        raise UserError(f"{text!r} is not a time: write it in UTC as YYYY-MM-DD HH:MM, such as 2024-09-08T18:00")
    moment = moment.astimezone(UTC) if moment.tzinfo else moment - timedelta(hours=ZONE_HOURS.get(zone, 0))
    return moment.replace(tzinfo=None, second=0, microsecond=0)


@dataclass(frozen=True)
class FlightName:
    carrier: str
    number: int
    origin: str | None

    @classmethod
    def parse(cls, text: str) -> FlightName:
        match = re.fullmatch(FLIGHT_NAME, text.strip().upper())
        if not match:
            raise UserError(f"{text!r} is not a flight: write it as AA100, or with its origin as AA100:JFK")
        return cls(IATA_CODES.get(match[1], match[1]), int(match[2]), match[3] and airport_code(match[3]))

    def is_of(self, carrier: str, origin: str) -> bool:
        return carrier == self.carrier and self.origin in (None, origin)

    def __str__(self) -> str:
        return f"{self.carrier}{self.number}{f':{self.origin}' if self.origin else ''}"

"""The demo's world: two months, across a month's end and a clock change."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from knockon.months import month_of, month_range
from knockon.progress import log
from knockon.simulator.network import HUBS, Storm, simulate
from knockon.simulator.source_files import write_world
from knockon.storage.files import write_text
from knockon.storage.home import Home

FIRST_DAY, LAST_DAY = date(2024, 2, 1), date(2024, 3, 31)
AIRCRAFT_PER_CARRIER, SEED = 16, 7


def _severe_storm(airport: str, day: date) -> Storm:
    """It lies in the last six hours that the TAF of a day before covers."""
    start = datetime(day.year, day.month, day.day, 18, tzinfo=UTC)
    return Storm(airport, start, start + timedelta(hours=6), 0.95)


# The models learn from a severe storm at each hub, and the demo shows their outlook for one on a day that they score.
FORECAST_STORM = _severe_storm("ORD", date(2024, 3, 28))
STORMS = [
    *(_severe_storm(hub, date(2024, 2, 8 + 8 * place)) for place, hub in enumerate(HUBS.values())),
    FORECAST_STORM,
]
SETTINGS = """\
# The demo's settings. With a source folder set, runs launched from the UI download nothing.
source = "simulated"

[two_stage]
tuning_trials = 2
tuning_rows = 10000

[tft_dcp]
analogs_from_p_late = 0.3
"""


def prepare_demo(home: Home) -> tuple[list[str], Path]:
    """Write the simulated files into the home, and return their months and folder."""
    home.require_data_kind(is_simulated=True)
    log("Simulating an airline network")
    source = home.root / "simulated"
    write_world(simulate(FIRST_DAY, LAST_DAY, AIRCRAFT_PER_CARRIER, SEED, STORMS), source, SEED)
    if not home.settings_file.exists():
        write_text(home.settings_file, SETTINGS)
    return month_range(month_of(FIRST_DAY), month_of(LAST_DAY)), source

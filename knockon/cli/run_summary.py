"""How a command that runs the pipeline ends: with a summary, or with a failure that the webhook hears of too."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from knockon.cli.status_output import print_status
from knockon.dagster_project.webhook import notify
from knockon.errors import RunError, UserError
from knockon.schema import FLIGHTS, WEATHER, WEATHER_FORECASTS
from knockon.storage.home import Home


@contextmanager
def summarised(home: Home, command: str, months: Sequence[str], as_json: bool) -> Iterator[Counter[tuple[str, str]]]:
    """The block adds its changed rows to what this yields."""
    changes: Counter[tuple[str, str]] = Counter()
    try:
        yield changes
    except (UserError, OSError) as error:
        if not isinstance(error, RunError):  # a run reports its own failure
            notify(home, "failure", [str(error)], command, months)
        raise
    from knockon.cli.status import status_of

    status = status_of(home, months)
    status["months_without_flights"] = [month for month in months if month not in status["months"]]
    status["changes"] = {
        table.name: {name: changes[table.name, name] for name in ("added", "changed", "removed")}
        for table in (FLIGHTS, WEATHER, WEATHER_FORECASTS)
    }
    if as_json:
        print(json.dumps(status, indent=2))
    else:
        print_status(status)

"""Print a briefing and write its files, once or again and again."""

import gc
import sys
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import duckdb

from knockon.cli import decision_output
from knockon.cli.forecast_output import print_riskiest
from knockon.cli.outlook_output import print_worst_hours
from knockon.cli.printing import print_notes, print_notice, printable
from knockon.errors import UserError
from knockon.live.arguments import parse_time
from knockon.live.briefing import Briefing, Request, brief
from knockon.live.changes import changes_between
from knockon.progress import log
from knockon.report.board import Board
from knockon.storage.export import export_table
from knockon.storage.home import Home


@dataclass(frozen=True)
class Outputs:
    out: Path | None
    outlook: Path | None
    misses: Path | None
    html: Path | None

    def write(self, board: Board) -> list[str]:
        """Returns a line on each file."""
        briefing, lines = board.briefing, []
        tables = (
            (self.out, "flights", briefing.flights if self.out else None),
            (self.outlook, "airports' hours", briefing.outlook),
            (self.misses, "limits", briefing.misses),
        )
        for path, what, rows in tables:
            if path and rows is not None:
                export_table(rows, path)
                lines.append(f"Wrote {len(rows):,} {what} to {path}")
        if self.html:
            board.write(self.html)
            lines.append(f"Wrote the board to {self.html}")
        return lines


def print_briefing(home: Home, briefing: Briefing, count: int) -> None:
    live = briefing.outcome.live
    print_notice(home)
    print_notes(live.notes)
    if briefing.scenario:
        decision_output.print_what_if(briefing, count)
    else:
        print_riskiest(live, briefing.outcome.predictions, count)
    print_worst_hours(briefing.outlook, count)
    if briefing.swaps is not None:
        decision_output.print_swaps(briefing.swaps)
    if briefing.misses is not None:
        decision_output.print_misses(briefing.misses, count)


def keep_fresh(
    home: Home, request: Request, outputs: Outputs, board: Board, start: datetime | None, count: int
) -> None:
    """Until it is interrupted. A given moment moves on with the clock, so that a past day can be replayed."""
    assert board.every_min
    period, started = 60 * board.every_min, time.monotonic()
    log(f"Forecasting again every {board.every_min:g} minute(s); Ctrl-C stops it")
    while True:
        sys.stdout.flush()
        gc.collect()  # the automatic collector is off
        time.sleep(period - (time.monotonic() - started) % period)
        as_of = parse_time(str(start + timedelta(seconds=time.monotonic() - started)) if start else "now")
        try:
            latest = brief(home, request, as_of, board.briefing)
            changes = changes_between(board.briefing.flights, latest.flights)
            outputs.write(fresh := Board(home, latest, board.every_min, changes))
        except (UserError, duckdb.Error, OSError) as error:
            # The file may be half written, or an output open in a spreadsheet. The next round tries again.
            log(f"Warning: the forecast was not renewed: {printable(error)}")
            if outputs.html:
                board.write(outputs.html, problem=str(error))
            continue
        said = set(map(_wording, board.briefing.outcome.live.notes))
        print_notes([note for note in latest.outcome.live.notes if _wording(note) not in said])
        decision_output.print_changes(changes, as_of, count)
        board = fresh


def _wording(note: str) -> str:
    """A note whose counts alone have changed is no news."""
    return "".join(filter(str.isalpha, note))

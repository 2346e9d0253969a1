"""Printing what a planner decides on: what-ifs, swaps, limits, and what has changed."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pyarrow as pa

from knockon.cli.forecast_output import flight_name, percent
from knockon.cli.printing import print_line, print_table
from knockon.live.briefing import Briefing
from knockon.live.changes import Change
from knockon.live.swaps import UNKNOWN


def print_what_if(briefing: Briefing, count: int) -> None:
    predictions = briefing.outcome.predictions
    if cancelled := briefing.planned_rows.num_rows - predictions.num_rows:
        print(f"The what-if cancels {cancelled:,} flight(s). The figures below are for the others.")
    if not predictions.num_rows:
        return
    added = predictions["added_min"].to_numpy()
    more_late = (predictions["p_late"].to_numpy() - predictions["p_late_before"].to_numpy()).sum()
    print(
        f"The what-if {'adds' if added.sum() >= 0 else 'saves'} {abs(added.sum()):,.0f} minutes of expected delay, and "
        f"moves {(abs(added) >= 1).sum():,} flight(s) by a minute or more. Late departures change by {more_late:+,.1f}."
    )
    most = predictions.take(np.argsort(-abs(added), kind="stable")[: min(count, (abs(added) >= 0.5).sum())])
    rows = [
        (
            flight_name(row),
            row["tail"],
            f"{row['sched_dep_utc']:%m-%d %H:%M}",
            f"{percent(row['p_late_before'])} -> {percent(row['p_late'])}",
            f"{row['delay_p50_before_min']:.0f} -> {row['delay_p50_min']:.0f}",
            f"{row['added_min']:.0f}",
        )
        for row in most.to_pylist()
    ]
    if rows:
        print()
        print_table(["flight", "tail", "due, UTC", "late", "median delay", "added min"], rows, range(3, 6))


def print_swaps(swaps: pa.Table) -> None:
    if not swaps.num_rows:
        print_line("No swap of aircraft was found that saves ten minutes.", after_blank=True)
        return
    print_line(f"These swaps of aircraft save most expected delay. {UNKNOWN}", after_blank=True)
    rows = [
        (
            row["swap"],
            f"{row['sched_dep_utc']:%H:%M}, {row['other_sched_dep_utc']:%H:%M}",
            f"{row['tail']}, {row['other_tail']}",
            row["aircraft_type"] or "guessed from the tails",
            row["saved_min"],
        )
        for row in swaps.to_pylist()
    ]
    print()
    print_table(["--swap", "due, UTC", "tails", "type", "saved min"], rows, right_aligned=[4])


def print_misses(misses: pa.Table, count: int) -> None:
    """Those that could not be worked out follow the likeliest, since each is probably a slip in the file."""
    known = misses.num_rows - misses["p_miss"].null_count
    rows = [
        (
            row["kind"],
            " to ".join(filter(None, [row["flight"], row["next_flight"]])),
            row["airport"],
            row["limit_utc"] and f"{row['limit_utc']:%m-%d %H:%M}",
            "unknown" if row["p_miss"] is None else percent(row["p_miss"]),
            "; ".join(filter(None, [row["label"], row["note"]])),
        )
        for row in [*misses[: min(known, count)].to_pylist(), *misses[known : known + count].to_pylist()]
    ]
    print_line(f"The limits most likely to be missed, of {misses.num_rows:,}:", after_blank=True)
    print()
    print_table(["limit", "flight", "at", "by, UTC", "missed", ""], rows, right_aligned=[4])


def print_changes(changes: Sequence[Change], as_of: datetime, count: int) -> None:
    print_line(f"As of {as_of:%Y-%m-%d %H:%M} UTC, {len(changes):,} flight(s) have changed.", after_blank=True)
    for change in changes[:count]:
        print_line(f"  {flight_name(change._asdict())} {change.text}")

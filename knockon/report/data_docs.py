"""The Data Docs: a page for each month with its outcome, its warnings and its rules, and an index of them.

Great Expectations' own pages load their styles from the network, and would show only the extremes that it was given.
"""

from functools import partial
from pathlib import Path
from typing import Any

from knockon.report.rendering import render
from knockon.schema import TABLES, Table
from knockon.schema.expectations import EXPECTATIONS
from knockon.schema.marts import QUALITY_WARNINGS
from knockon.storage.check_results import last_pass, last_refusal, refusals
from knockon.storage.database import connect, fetch_rows
from knockon.storage.files import write_text
from knockon.storage.home import SIMULATED_NOTICE, Home
from knockon.storage.partitions import Partition, PartitionSet

CHECKED = [table for table in TABLES if table.name in EXPECTATIONS]


def page_of(home: Home, month: str) -> Path:
    return home.data_docs / f"{month}.html"


def build(home: Home) -> None:
    page_with = partial(render, "data_docs.html")
    notice = SIMULATED_NOTICE if home.is_simulated else ""
    with home.lock("data-docs"):
        months = _months(home)
        pages = {page_of(home, month["name"]): page_with(month=month, notice=notice) for month in months}
        pages[home.data_docs / "index.html"] = page_with(months=months, tables=CHECKED, notice=notice)
        for path, page in pages.items():
            if not path.exists() or path.read_bytes() != page.encode():
                write_text(path, page)
        for table in CHECKED:
            for path in home.data_docs.glob(f"{table.name}-*.html"):  # format 1 began with a page for each table
                path.unlink()


def _months(home: Home) -> list[dict[str, Any]]:
    stored = PartitionSet.of(home, QUALITY_WARNINGS).partitions
    with connect(home) as db:
        PartitionSet(QUALITY_WARNINGS, tuple(each for each in stored if each.stamp)).bind(db, "warnings")
        warnings = fetch_rows(db, "checks/warnings")
    names = {month for table in CHECKED for month in PartitionSet.of(home, table).months}
    return [
        {
            "name": name,
            "tables": [_outcome(home, table, name) for table in CHECKED],
            "warnings": [message for month, message in warnings if month == name],
        }
        for name in sorted(names | {month for month, _ in refusals(home)}, reverse=True)
    ]


def _outcome(home: Home, table: Table, month: str) -> dict[str, Any]:
    partition = Partition(home, table, month)
    stamp = partition.stamp
    return {
        "name": table.name,
        "stored_rows": stamp.rows if stamp else 0,
        "passed": last_pass(partition) if stamp else None,
        "refused": last_refusal(partition),
        "meanings": {column.name: column.meaning for column in table.columns},
    }

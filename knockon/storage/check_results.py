"""For each checked table and month: the result that its stored rows passed with, and any refusal that came after."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from knockon.storage.files import read_json, write_json
from knockon.storage.home import Home
from knockon.storage.partitions import Partition


@dataclass(frozen=True)
class RuleResult:
    column: str
    rule: str
    is_passed: bool
    breaking_rows: int
    blank_rows: int
    lowest: str
    highest: str


@dataclass(frozen=True)
class CheckResult:
    rows: int = 0
    rules: list[RuleResult] = field(default_factory=list)
    refusal: str = ""
    checked_utc: str = field(default_factory=lambda: f"{datetime.now(UTC):%Y-%m-%d %H:%M}")


def record_pass(partition: Partition, result: CheckResult) -> None:
    write_json(_path(partition, "passed"), result)


def record_refusal(partition: Partition, result: CheckResult | None) -> None:
    """None says that a later run has settled the month."""
    if result:
        write_json(_path(partition, "refused"), result)
    else:
        _path(partition, "refused").unlink(missing_ok=True)


def last_pass(partition: Partition) -> CheckResult | None:
    result: CheckResult | None = read_json(_path(partition, "passed"), CheckResult)
    return result


def last_refusal(partition: Partition) -> CheckResult | None:
    result: CheckResult | None = read_json(_path(partition, "refused"), CheckResult)
    return result


def refusals(home: Home) -> list[tuple[str, CheckResult]]:
    """Each refusal that stands, with its month."""
    found = [(path.name[:7], read_json(path, CheckResult)) for path in sorted(home.checks.glob("[0-9]*.refused.json"))]
    return [(month, result) for month, result in found if result]


def _path(partition: Partition, outcome: str) -> Path:
    return partition.home.checks / f"{partition.month}.{partition.table.name}.{outcome}.json"

"""A replication fills gaps in the weather by the paper's rule, without changing the tables that the home keeps."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from knockon.features.derived_tables import MONTHLY
from knockon.months import month_of, shift
from knockon.progress import log
from knockon.schema import WEATHER
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.split import Split


@contextmanager
def with_papers_gap_rule(home: Home, split: Split) -> Iterator[Home]:
    """A temporary home with its own copy of the tables that the rule changes, and links to all the others."""
    first, last = shift(month_of(split.first_day), -1), month_of(split.last_day)
    if home.settings.weather_gaps == "paper" or not PartitionSet.of(home, WEATHER, first, last).rows:
        yield home
        return
    derivations = [derivation for derivation in MONTHLY if "weather_gaps" in derivation.settings]
    rebuilt = {table.name for derivation in derivations for table in derivation.tables}
    with tempfile.TemporaryDirectory(prefix=".spill-", dir=home.root) as folder:
        temporary = Home(Path(folder), home.settings.model_copy(update={"weather_gaps": "paper"}))
        temporary.tables.mkdir()
        for table_folder in home.tables.iterdir():
            if table_folder.name not in rebuilt:
                (temporary.tables / table_folder.name).symlink_to(table_folder)
        log("Filling the weather's gaps by the paper's rule")
        for derivation in derivations:
            for month in PartitionSet.of(home, derivation.tables[0], first, last).months:
                derivation.build(temporary, month)
        yield temporary

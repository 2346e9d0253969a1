"""TFT-DCP's retrieval database: a file of vectors for each month and each version of the encoder."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from knockon.assets.modelling.versions import Version, latest_version, versions_by_days
from knockon.assets.months import first_day, last_day, shift
from knockon.assets.schema import FEATURES, FLIGHTS
from knockon.assets.schema.results import RETRIEVAL_CASES
from knockon.assets.storage.engine import connect
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Partition, Slice
from knockon.errors import UserError
from knockon.models.inputs import EXTREME_MIN, Flags, numbers
from knockon.progress import say

if TYPE_CHECKING:
    from knockon.models.tft_dcp.model import Model
    from knockon.models.tft_dcp.retrieval import CellSearch

ORDINARY_MONTHS = 12  # older months give only their extreme cases, which bounds the ordinary ones


def update(home: Home, model: str, months: list[str]) -> dict[str, int]:
    """Give every stored month its cases, for the newest version and those that score these months."""
    versions = {version for month in months for version in versions_by_days(home, model, month)}
    counts = {}
    for version in sorted(versions.union(filter(None, [latest_version(home, model)])), key=lambda each: each.name):
        complete(version)
        counts[version.name] = Slice.of(home, RETRIEVAL_CASES).by(version.name).rows
    return counts


def complete(version: Version) -> None:
    for month in Slice.of(version.home, FEATURES).months:
        _store_cases(version, month)


def window_digests(home: Home, month: str) -> list[str]:
    """Digests of what the windows of a month's flights are read from."""
    return [Slice.trailing(home, table, month, 1).digest for table in (FEATURES, FLIGHTS)]


def cases_up_to(version: Version, month: str) -> Slice:
    return Slice.of(version.home, RETRIEVAL_CASES, last=month).by(version.name)


def open_database(version: Version, model: "Model", month: str) -> tuple[pa.Table, "CellSearch"]:
    import torch

    stored = cases_up_to(version, month)
    if month not in stored.months:
        raise UserError(f"version {version.name} has no cases for {month}: materialise retrieval_database first")
    with connect(version.home, since=first_day(shift(month, -ORDINARY_MONTHS))) as db:
        kept = f"dep_delay_min > {EXTREME_MIN} or flight_date >= getvariable('since')"
        cases = db.sql(f"select * from ({stored.select}) where {kept}").to_arrow_table().combine_chunks()
    vectors = cases["vector"].combine_chunks().flatten().to_numpy().reshape(-1, model.config.hidden_size)
    search = model.search(torch.tensor(vectors), torch.tensor(cases["known_at"].to_numpy()))
    return cases.drop_columns("vector"), search


def choose_cases(flights: pa.Table, ordinary_per_day: int) -> Flags:
    """Every extreme flight, and each day's few with the lowest hashes. That choice needs only the schedule."""
    day, delay = flights["day"].to_numpy(), numbers(flights, "dep_delay_min")
    order = np.lexsort((flights["flight_id"].to_numpy(), day))
    place = np.empty(len(day), int)
    place[order] = np.arange(len(day)) - np.searchsorted(day[order], day[order])
    return np.asarray((delay > EXTREME_MIN) | ((place < ordinary_per_day) & ~np.isnan(delay)))


def _store_cases(version: Version, month: str) -> None:
    home = version.home
    partition = Partition(home, RETRIEVAL_CASES, month, version.name)
    with partition.lock():
        recipe = digest(window_digests(home, month), RETRIEVAL_CASES.signature)
        if partition.is_made_from(recipe):
            return
        import torch

        from knockon.assets.modelling.panels import load_panel
        from knockon.models.tft_dcp.model import Model

        model = Model.load(version.folder / "network")
        config, span = model.config, (first_day(month), last_day(month))
        loaded = load_panel(
            home, model.encoder, config.sequence_length, span, lambda rows: choose_cases(rows, config.ordinary_per_day)
        )
        panel, flight = loaded.panel, loaded.chosen
        # Each case is stored as it looked at one horizon, which its hash picks, so that every horizon finds its like.
        horizon = torch.tensor(
            (loaded.flights["flight_id"].to_numpy()[flight.numpy()] % len(panel.horizons_min)).astype(int)
        )
        flight, horizon = (part[panel.is_open[flight, horizon]] for part in (flight, horizon))
        pieces = []
        if len(flight):
            vectors = pa.FixedSizeListArray.from_arrays(
                model.embed(panel, (flight, horizon)).flatten().numpy(), config.hidden_size
            )
            outcome = {"dep_delay_min": panel.delay_min[flight].numpy(), "known_at": panel.known_at[flight].numpy()}
            pieces.append(pa.table(loaded.keys(flight) | outcome | {"vector": vectors}))
        with connect(home) as db:
            partition.write_rows(db, pieces, recipe)
    say(f"TFT-DCP: {len(flight):,} cases of {month} are in the retrieval database")

"""Which flights go into TFT-DCP's retrieval database, and which of them a search reads. This imports torch."""

import numpy as np
import pyarrow as pa
import torch

from knockon.errors import UserError
from knockon.models.inputs import Flags
from knockon.models.target import delay_of
from knockon.models.tft_dcp.model import TftDcpModel
from knockon.models.tft_dcp.retrieval import CellSearch
from knockon.months import first_day, shift
from knockon.rules import EXTREME_MIN
from knockon.schema.predictions import RETRIEVAL_CASES
from knockon.storage.database import connect, fetch_table
from knockon.storage.partitions import PartitionSet
from knockon.training.model_spec import ScoringJob
from knockon.training.models.tft_dcp_panels import load_panel

ORDINARY_MONTHS = 12  # older months give only their extreme cases, so the number of ordinary ones has a limit


def choose_cases(flights: pa.Table, ordinary_per_day: int) -> Flags:
    """Every extreme flight, and the few with the lowest hashes on each day. Picking those needs only the schedule."""
    day, delay = flights["day"].to_numpy(), delay_of(flights)
    order = np.lexsort((flights["flight_id"].to_numpy(), day))
    rank_in_day = np.empty(len(day), int)
    rank_in_day[order] = np.arange(len(day)) - np.searchsorted(day[order], day[order])
    return np.asarray((delay > EXTREME_MIN) | ((rank_in_day < ordinary_per_day) & ~np.isnan(delay)))


def encode_month(job: ScoringJob, model: TftDcpModel) -> pa.Table | None:
    config = model.config
    loaded = load_panel(
        job.home,
        job.target,
        model.encoder,
        config.sequence_length,
        (job.days[0], job.days[-1]),
        lambda flights: choose_cases(flights, config.ordinary_per_day),
    )
    panel, flight = loaded.panel, loaded.chosen
    # Each case is stored as it looked at one horizon, picked by its hash, so that every horizon has cases like its own.
    flight_ids = loaded.flights["flight_id"].to_numpy()[flight.numpy()]
    horizon = torch.tensor((flight_ids % len(panel.horizons_min)).astype(int))
    is_waiting = panel.is_waiting[flight, horizon]
    flight, horizon = flight[is_waiting], horizon[is_waiting]
    if not len(flight):
        return None
    vectors = model.embed(panel, (flight, horizon)).flatten().numpy()
    columns = {
        job.target.delay_column: panel.delay_min[flight].numpy(),
        "known_at": panel.known_at[flight].numpy(),
        "vector": pa.FixedSizeListArray.from_arrays(vectors, config.hidden_size),
    }
    return pa.table(loaded.keys(flight) | columns)


def open_database(job: ScoringJob, model: TftDcpModel) -> tuple[pa.Table, CellSearch]:
    """The cases up to the job's month, and a search over their vectors."""
    stored = PartitionSet.of(job.home, RETRIEVAL_CASES, last=job.month).owned_by(job.version.name)
    if job.month not in stored.months:
        raise UserError(
            f"version {job.version.name} has no cases for {job.month}: materialise retrieval_database first"
        )
    with connect(job.home) as db:
        stored.bind(db)
        since = first_day(shift(job.month, -ORDINARY_MONTHS))
        cases = fetch_table(db, "training/searchable_cases", ordinary_since=since).combine_chunks()
    vectors = cases["vector"].combine_chunks().flatten().to_numpy().reshape(-1, model.config.hidden_size)
    outcomes = (torch.tensor(cases[name].to_numpy()) for name in ("known_at", job.target.delay_column))
    return cases.drop_columns("vector"), model.search(torch.tensor(vectors), *outcomes)

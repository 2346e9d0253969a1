"""Load stored features into TFT-DCP's arrays. This imports torch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pyarrow as pa
import torch

from knockon.models.inputs import Flags
from knockon.models.target import Target
from knockon.models.tft_dcp import extra_inputs
from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.panel import Panel, link_tasks, with_history
from knockon.progress import log
from knockon.schema import KEY
from knockon.schema.inputs import EXTRA_INPUT_NAMES, PAPER_INPUT_NAMES, TAF_INPUT_NAMES
from knockon.storage.database import fetch_rows, fetch_table, query
from knockon.storage.home import Home
from knockon.training.datasets import connect_to_days, in_batches, labelled_rows
from knockon.training.split import Split

ENCODER_ROWS = 1_000_000
EXTRA_GROUPS = {extra_inputs.DEFAULT_INPUTS: EXTRA_INPUT_NAMES, extra_inputs.TAFS: TAF_INPUT_NAMES}


@dataclass(frozen=True)
class LoadedPanel:
    flights: pa.Table  # in the order of the panel's arrays
    panel: Panel
    chosen: torch.Tensor

    def flown(self, first_day: date, last_day: date) -> torch.Tensor:
        """The days' flights that have an outcome and were on the gate at some cutoff."""
        is_usable = ~self.panel.delay_min.isnan() & self.panel.is_waiting.any(dim=1)
        return (torch.from_numpy(_is_between(self.flights, first_day, last_day)) & is_usable).nonzero()[:, 0]

    def keys(self, flights: torch.Tensor) -> dict[str, pa.ChunkedArray]:
        return {name: self.flights[name].take(flights.numpy()) for name in KEY}


def load_panel(
    home: Home,
    target: Target,
    encoder: Encoder,
    length: int,
    days: tuple[date, date],
    choose: Callable[[pa.Table], Flags] | None = None,
    learned: Split | None = None,
    horizon_min: int | None = None,
) -> LoadedPanel:
    """The flights of some days, or those of them that `choose` marks, with the earlier flights in their windows.

    The encoder was fitted on the training days of `learned`, so their flights are encoded out of fold.
    """
    variables = {"only_horizon": horizon_min, "last_learned_day": learned and learned.validate_until}
    with connect_to_days(home, target, days, 1, **variables) as db:
        flights = fetch_table(db, "training/numbered_flights").combine_chunks()
        previous = link_tasks(flights)
        chosen = np.flatnonzero(_is_between(flights, *days) & (choose(flights) if choose else True))
        needed = with_history(previous, chosen, length)
        db.register("needed_flights", flights.select(["flight_id", "flight_index", "tail"]).take(needed))
        horizons = [horizon for (horizon,) in fetch_rows(db, "training/stored_horizons")]
        rows = in_batches(db.sql(query("training/numbered_features")))
        is_fitted_on = _is_between(flights, *learned.training_days) if learned else None
        panel = Panel.build(encoder, flights, previous, rows, horizons, target, is_fitted_on)
    return LoadedPanel(flights, panel, torch.from_numpy(chosen))


def load_for_training(
    home: Home, target: Target, split: Split, last_day: date, horizon_min: int | None = None
) -> tuple[Encoder, LoadedPanel]:
    groups = {group: names for group, names in EXTRA_GROUPS.items() if getattr(home.settings.tft_dcp, group)}
    others = {name for names in groups.values() for name in names}
    rows = labelled_rows(home, target, split.training_days, ENCODER_ROWS, learned=split, other_inputs=others)
    extra = {group: extra_inputs.fit_knots(rows, names) for group, names in groups.items()}
    encoder = replace(Encoder.fit(rows, PAPER_INPUT_NAMES), extra=extra)
    del rows
    if encoder.dropped:
        log(f"TFT-DCP: dropped as mostly missing in the training days: {', '.join(encoder.dropped)}")
    log("TFT-DCP: loading the flights")
    length, days = home.settings.tft_dcp.sequence_length, (split.first_day, last_day)
    return encoder, load_panel(home, target, encoder, length, days, learned=split, horizon_min=horizon_min)


def _is_between(flights: pa.Table, first_day: date, last_day: date) -> Flags:
    days = flights["flight_date"].to_numpy()
    return np.asarray((days >= np.datetime64(first_day)) & (days <= np.datetime64(last_day)))

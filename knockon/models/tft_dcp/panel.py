"""Every flight's inputs, stored once. A batch gathers its 14-step windows by index, so no window is ever copied."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor

from knockon.models.inputs import FOLDS, Flags, Indices, compress, numbers
from knockon.models.target import Target, delay_of
from knockon.models.tft_dcp import extra_inputs
from knockon.models.tft_dcp.encoding import Encoder
from knockon.rules import HISTORY_DAYS

TASK_TOLERANCE_MIN = 30  # schedules shift by minutes
LONGEST_PAUSE_DAYS = 7
EARLIER_LEGS = 3
OUTCOMES = 3  # an earlier flight's delay, its taxi-out, and a 1 that marks it as an earlier flight
NEVER = 2**30
STEP_BYTES, SHUFFLE_BYTES = 2**30, 100  # what training needs beside the panel: for a step, and for each flight


class Batch(NamedTuple):
    static: Tensor  # [batch, static inputs]
    steps: Tensor  # [batch, length, dynamic inputs + OUTCOMES], oldest first; the last is the flight itself
    is_step: Tensor  # [batch, length]; false for padding, and for flights not yet known at the cutoff
    leg_delay_min: Tensor  # [batch, EARLIER_LEGS]
    leg_gap_hours: Tensor
    is_leg: Tensor
    cutoff: Tensor  # [batch], minutes since 1970
    extra: Tensor  # [batch, extra inputs]

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(part.to(device) for part in self))


def link_tasks(flights: pa.Table) -> Indices:
    """Equation 2: for each flight, the last earlier day's flight on its route at about its time, or -1.

    Cancelled flights are linked too, since passing over one would reveal the cancellation before it was known.
    """

    def code(*names: str) -> Indices:
        joined = pc.binary_join_element_wise(*(flights[name] for name in names), " ").combine_chunks()
        return np.asarray(joined.dictionary_encode().indices.to_numpy(), np.int64)

    # Days are set far enough apart that no tolerance reaches from one into the next.
    day, minute = (flights[name].to_numpy().astype(np.int64) for name in ("day", "local_minute"))
    searches = []
    for group in (code("origin", "dest", "carrier"), code("origin", "dest")):
        sort_key = ((group << 20) + day) * 4096 + minute
        order = np.argsort(sort_key, kind="stable")
        searches.append((sort_key, order, sort_key[order]))
    previous = np.full(flights.num_rows, -1)
    for back in range(1, LONGEST_PAUSE_DAYS + 1):
        for sort_key, order, ordered in searches:
            unlinked = order[previous[order] < 0]
            wanted = sort_key[unlinked] - back * 4096
            after = np.searchsorted(ordered, wanted).clip(max=len(order) - 1)
            before = (after - 1).clip(min=0)
            nearest = np.where(abs(ordered[before] - wanted) <= abs(ordered[after] - wanted), before, after)
            is_near = abs(ordered[nearest] - wanted) <= TASK_TOLERANCE_MIN
            previous[unlinked[is_near]] = order[nearest[is_near]]
    return previous


def with_history(previous: Indices, chosen: Indices, length: int) -> Indices:
    """The chosen flights and every flight in their windows."""
    found = [chosen]
    for _ in range(length - 1):
        earlier = previous[found[-1]]
        found.append(earlier[earlier >= 0])
    return np.unique(np.concatenate(found))


@dataclass(frozen=True)
class Panel:
    horizons_min: Tensor  # [horizons], ascending
    static: Tensor  # [flights, static inputs]
    dynamic: Tensor  # [flights, horizons, dynamic inputs]
    extra: Tensor  # [flights, horizons, extra inputs]
    legs: Tensor  # [flights, horizons, 2, EARLIER_LEGS]: delay in minutes (NaN if unknown), and gap in hours
    is_waiting: Tensor  # [flights, horizons]: the flight was still on the gate at that cutoff
    outcome: Tensor  # [flights, OUTCOMES]
    previous: Tensor
    sched_dep: Tensor
    known_at: Tensor  # when its delay, its taxi-out and that it flew were all known; NEVER if it did not fly
    delay_min: Tensor  # the target; NaN if it did not fly
    is_late: Tensor

    @classmethod
    def build(
        cls,
        encoder: Encoder,
        flights: pa.Table,
        previous: Indices,
        rows: Iterable[pa.Table],
        horizons_min: Sequence[int],
        target: Target,
        is_fitted_on: Flags | None = None,
    ) -> "Panel":
        """`rows` are features in any order, with `flight_index` into `flights`. They are read once, and not kept."""
        count, horizons = flights.num_rows, np.array(sorted(horizons_min))
        static = np.zeros((count, len(encoder.static)), np.float16)
        dynamic = np.zeros((count, len(horizons), len(encoder.dynamic)), np.float16)
        extra = np.zeros((count, len(horizons), sum(map(len, encoder.extra.values()))), np.uint8)
        legs = np.zeros((count, len(horizons), 2, EARLIER_LEGS), np.float16)
        is_waiting = np.zeros((count, len(horizons)), bool)
        folds = np.full(count, FOLDS)
        if is_fitted_on is not None:
            folds[is_fitted_on] = flights["aircraft_day"].to_numpy()[is_fitted_on] % FOLDS
        for part in rows:
            flight = part["flight_index"].to_numpy()
            horizon = np.searchsorted(horizons, part["horizon_min"].to_numpy())
            static[flight] = encoder.scaled(part, encoder.static, folds[flight])
            dynamic[flight, horizon] = encoder.scaled(part, encoder.dynamic, folds[flight])
            extra[flight, horizon] = extra_inputs.encode(part, encoder.extra)
            legs[flight, horizon] = np.stack([_leg(part, back) for back in range(1, EARLIER_LEGS + 1)], axis=-1)
            is_waiting[flight, horizon] = True

        delay, taxi = delay_of(flights), np.nan_to_num(numbers(flights, "taxi_out_min"))
        sched_dep = flights["sched_dep"].to_numpy().astype(np.int32)
        known_at = flights["known_at"].fill_null(NEVER).to_numpy().astype(np.int32)
        outcome = np.stack([compress(np.nan_to_num(delay)), compress(taxi), np.ones(count)], axis=1, dtype=np.float16)
        arrays = (horizons, static, dynamic, extra, legs, is_waiting, outcome, previous, sched_dep, known_at)
        return cls(*map(torch.from_numpy, (*arrays, delay.copy(), target.is_late(flights))))

    def to(self, device: torch.device) -> "Panel":
        return replace(self, **{field.name: getattr(self, field.name).to(device) for field in fields(self)})

    def to_if_it_fits(self, device: torch.device) -> "Panel":
        """The panel on the device if that leaves room to train, and otherwise where it is."""
        try:
            room = STEP_BYTES + SHUFFLE_BYTES * len(self.static) if device.type == "cuda" else 0
            _reserved = torch.empty(room, dtype=torch.uint8, device=device)
            return self.to(device)
        except torch.OutOfMemoryError:
            return self

    @property
    def device(self) -> torch.device:
        return self.static.device

    def cutoff(self, flight: Tensor, horizon: Tensor) -> Tensor:
        return self.sched_dep[flight] - self.horizons_min[horizon]

    def outcomes_of(self, flight: Tensor) -> tuple[Tensor, Tensor]:
        """What a search needs of its cases: from when each may be retrieved, and its delay."""
        return self.known_at[flight], self.delay_min[flight]

    def history(self, flight: Tensor, cutoff: Tensor, length: int) -> tuple[Tensor, Tensor]:
        """The task's earlier flights, oldest first, and which of them were known at the cutoff."""
        window = [flight]
        for _ in range(length - 1):
            window.append(torch.where(window[-1] < 0, -1, self.previous[window[-1]]))
        earlier = torch.stack(window[:0:-1], dim=1)
        is_known = (earlier >= 0) & (self.known_at[earlier] <= cutoff[:, None])
        return earlier, is_known & (self.sched_dep[earlier] >= self.sched_dep[flight, None] - HISTORY_DAYS * 1440)

    def batch(self, flight: Tensor, horizon: Tensor, length: int) -> Batch:
        cutoff = self.cutoff(flight, horizon)
        earlier, is_known = self.history(flight, cutoff, length)
        # An earlier flight appears as it stood at its own last cutoff, with how it then turned out.
        last_cutoff = self.is_waiting[earlier].to(torch.uint8).argmax(dim=-1)
        window_flights = torch.cat([earlier, flight[:, None]], dim=1).clamp(min=0)
        rows = window_flights * len(self.horizons_min) + torch.cat([last_cutoff, horizon[:, None]], dim=1)
        dynamic = self.dynamic.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)
        outcomes = torch.nn.functional.pad(self.outcome[earlier], (0, 0, 0, 1))
        is_step = torch.nn.functional.pad(is_known, (0, 1), value=True)
        steps = torch.cat([dynamic, outcomes], dim=-1).float() * is_step[..., None]
        delay, gap = self.legs[flight, horizon].float().unbind(dim=1)
        legs = delay.nan_to_num(), gap.nan_to_num(), ~delay.isnan()
        return Batch(self.static[flight].float(), steps, is_step, *legs, cutoff, self.extra[flight, horizon])


def _leg(rows: pa.Table, back: int) -> np.ndarray:
    """An earlier leg's latest known delay, and Δt from its scheduled arrival to this departure."""
    arrival, departure, gap = (numbers(rows, f"prev{back}_{name}_min") for name in ("arr_delay", "dep_delay", "gap"))
    return np.stack([np.where(np.isnan(arrival), departure, arrival), gap / 60], axis=1)

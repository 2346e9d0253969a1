"""Random inputs in TFT-DCP's shapes, for timing only."""

import torch

from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.panel import EARLIER_LEGS, OUTCOMES, Panel
from knockon.rules import LATE_MIN

STATIC, DYNAMIC, HORIZONS, FLIGHTS_A_DAY = 15, 32, (15, 60, 180, 360, 1440), 18_000


def random_panel(flights: int) -> tuple[Encoder, Panel]:
    torch.manual_seed(0)
    index, delay = torch.arange(flights), torch.empty(flights).exponential_(1 / 40) - 20
    sched_dep = index * 1440 // FLIGHTS_A_DAY
    panel = Panel(
        horizons_min=torch.tensor(HORIZONS),
        static=torch.rand(flights, STATIC, dtype=torch.float16),
        dynamic=torch.rand(flights, len(HORIZONS), DYNAMIC, dtype=torch.float16),
        extra=torch.zeros(flights, len(HORIZONS), 0, dtype=torch.uint8),
        legs=torch.rand(flights, len(HORIZONS), 2, EARLIER_LEGS, dtype=torch.float16),
        is_waiting=torch.ones(flights, len(HORIZONS), dtype=torch.bool),
        outcome=torch.rand(flights, OUTCOMES, dtype=torch.float16),
        previous=(index - FLIGHTS_A_DAY).clamp(min=-1),
        sched_dep=sched_dep,
        known_at=sched_dep + delay.long(),
        delay_min=delay,
        is_late=delay > LATE_MIN,
    )
    names = [[f"{kind}{number}" for number in range(count)] for kind, count in (("s", STATIC), ("d", DYNAMIC))]
    return Encoder(*names, [], {}, {}, {}, [-20, 20, 600]), panel

"""TFT-DCP's tuned training path beside plain eager fp32 with a DataLoader, on random inputs.

    python -m benchmarks.tft_dcp_gpu [--device cpu] [--flights N]

Run it from the checkout. It needs only torch, NumPy and pyarrow.
"""

import argparse
import time

import torch
from torch.utils.data import DataLoader

from benchmarks.random_panel import random_panel
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.network import TftDcp, loss_of
from knockon.models.tft_dcp.panel import Batch, Panel
from knockon.models.tft_dcp.training import StepOptions, Trainer, choose_device, draw_rows

WARM_UP_STEPS = 10


def rate(trainer: Trainer, steps: int) -> float:
    trainer.advance(0, WARM_UP_STEPS)
    started = time.perf_counter()
    trainer.advance(WARM_UP_STEPS, WARM_UP_STEPS + steps)  # returns a number, so it waits for the device
    return steps * trainer.batch_size / (time.perf_counter() - started)


def plain_rate(trainer: Trainer, on_host: Panel, steps: int) -> float:
    """Each batch is put together on the host and copied over."""
    flights, horizons = draw_rows(on_host, trainer.flights.cpu(), torch.Generator().manual_seed(0))
    network, device = trainer.network, trainer.flights.device

    def collate(indices: list[int]) -> tuple[Batch, torch.Tensor, torch.Tensor]:
        flight = flights[indices]
        batch = on_host.batch(flight, horizons[indices], trainer.config.sequence_length)
        return batch, on_host.delay_min[flight], on_host.is_late[flight]

    trainer.refresh_cases(0)
    network.train()
    optimiser = torch.optim.AdamW(network.parameters())
    loader = iter(
        DataLoader(range(len(flights)), trainer.batch_size, collate_fn=collate, pin_memory=device.type == "cuda")
    )
    for count in (WARM_UP_STEPS, steps):
        started = time.perf_counter()
        for _ in range(count):
            batch, delay, is_late = next(loader)
            optimiser.zero_grad()
            loss = loss_of(
                network(Batch(*(part.to(device) for part in batch)), trainer.search),
                delay.to(device),
                is_late.to(device),
            )
            loss.backward()
            optimiser.step()
        loss.item()
    return steps * trainer.batch_size / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--flights", type=int, default=5_000_000)
    parser.add_argument("--steps", type=int, default=200)
    arguments, config = parser.parse_args(), TftDcpConfig()
    device = choose_device(arguments.device)
    encoder, on_host = random_panel(arguments.flights)
    panel, flights = on_host.to(device), torch.arange(arguments.flights, device=device)

    def trainer(options: StepOptions) -> Trainer:
        return Trainer(TftDcp(encoder, config), panel, flights, config, options, 10**8)

    print(torch.cuda.get_device_name() if device.type == "cuda" else device.type, "- flights a second")
    for size in (config.batch_size, config.gpu_batch_size):
        eager = plain_rate(trainer(StepOptions(size)), on_host, arguments.steps)
        print(f"eager fp32, DataLoader, batch {size}: {eager:,.0f}")
    for name, is_bf16 in (("fp32", False), ("bf16", True)):
        tuned = trainer(StepOptions(config.gpu_batch_size, is_bf16, is_compiled=True))
        print(f"compiled {name}, resident, batch {tuned.batch_size}: {rate(tuned, arguments.steps):,.0f}", flush=True)


if __name__ == "__main__":
    main()

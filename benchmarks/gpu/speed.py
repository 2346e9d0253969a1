"""TFT-DCP's training step beside plain eager fp32 with a DataLoader, on random inputs."""

import time
from dataclasses import replace

import torch
from torch.utils.data import DataLoader

from benchmarks.random_panel import random_panel
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.network import TftDcp, loss_of
from knockon.models.tft_dcp.panel import Batch, Panel
from knockon.models.tft_dcp.training import StepOptions, Trainer, draw_rows

WARM_UP_STEPS = 10


def rate(trainer: Trainer, steps: int) -> float:
    trainer.advance(0, WARM_UP_STEPS)
    started = time.perf_counter()
    trainer.advance(WARM_UP_STEPS, WARM_UP_STEPS + steps)  # returns a number, so it waits for the device
    return steps * trainer.batch_size / (time.perf_counter() - started)


def plain_rate(trainer: Trainer, steps: int) -> float:
    """Each batch is put together on the host and copied over."""
    panel, network, device = trainer.panel, trainer.network, trainer.options.device
    flights, horizons = draw_rows(panel, trainer.flights, torch.Generator().manual_seed(0))

    def collate(indices: list[int]) -> tuple[Batch, torch.Tensor, torch.Tensor]:
        flight = flights[indices]
        batch = panel.batch(flight, horizons[indices], trainer.config.sequence_length)
        return batch, panel.delay_min[flight], panel.is_late[flight]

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
            loss = loss_of(network(batch.to(device), trainer.search), delay.to(device), is_late.to(device))
            loss.backward()
            optimiser.step()
        loss.item()
    return steps * trainer.batch_size / (time.perf_counter() - started)


def measure(device: torch.device, flights: int, steps: int) -> None:
    config, (encoder, on_host) = TftDcpConfig(), random_panel(flights)
    resident, chosen = on_host.to_if_it_fits(device), StepOptions.for_device(device, config, flights)
    small = StepOptions(config.batch_size, device)
    print("TFT-DCP, training samples a second:")

    def show(name: str, timer, panel: Panel, options: StepOptions) -> None:
        rows = torch.arange(flights, device=panel.device)
        measured = timer(Trainer(TftDcp(encoder, config), panel, rows, config, options, 10**8), steps)
        precision = "bf16" if options.is_bf16 else "fp32"
        print(f"  {measured:>10,.0f}  {name}, {precision}, batch {options.batch_size}", flush=True)

    show("plain eager with a DataLoader", plain_rate, on_host, small)
    show("plain eager with a DataLoader", plain_rate, on_host, replace(chosen, is_bf16=False))
    show("knockon, with too few flights for large batches", rate, resident, small)
    show("knockon, with flights that do not fit on the device", rate, on_host, chosen)
    show("knockon", rate, resident, chosen)

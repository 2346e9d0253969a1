"""Training speed on the CPU beside neuralforecast's TFT and TCN: hidden size 128, length 14, batch 256, 32 inputs.

    python -m benchmarks.tft_dcp_cpu        (needs the benchmarks extra)

TFT-DCP is timed whole: gathering windows, retrieval, and refreshing its cases. The peers get one ready-made batch.
"""

import time
from dataclasses import replace

import torch
from neuralforecast.models import TCN, TFT

from benchmarks.gpu.speed import rate
from benchmarks.random_panel import DYNAMIC, random_panel
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.network import TftDcp
from knockon.models.tft_dcp.training import StepOptions, Trainer

CONFIG = TftDcpConfig()


def peer_rate(model: torch.nn.Module, steps: int) -> float:
    shape = (CONFIG.batch_size, CONFIG.sequence_length)
    windows = {"insample_y": torch.rand(*shape, 1), "insample_mask": torch.ones(*shape, 1)}
    windows |= {"hist_exog": torch.rand(*shape, DYNAMIC), "futr_exog": None, "stat_exog": None}
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    for count in (2, steps):
        started = time.perf_counter()
        for _ in range(count):
            optimiser.zero_grad()
            model(windows).square().mean().backward()
            optimiser.step()
    return steps * CONFIG.batch_size / (time.perf_counter() - started)


def main() -> None:
    common = {"h": 1, "input_size": CONFIG.sequence_length, "hist_exog_list": [f"x{n}" for n in range(DYNAMIC)]}
    tft = peer_rate(TFT(hidden_size=CONFIG.hidden_size, **common), 8)
    tcn = peer_rate(TCN(encoder_hidden_size=CONFIG.hidden_size, **common), 200)
    print(f"samples a second on {torch.get_num_threads()} threads: neuralforecast's TFT {tft:,.0f}, its TCN {tcn:,.0f}")
    encoder, panel = random_panel(1_000_000)
    for channels in (CONFIG.tcn_channels, CONFIG.hidden_size):
        config = replace(CONFIG, tcn_channels=channels)
        ours = rate(
            Trainer(TftDcp(encoder, config), panel, torch.arange(10**6), config, StepOptions(config.batch_size), 10**7),
            300,
        )
        print(
            f"TFT-DCP, {channels} TCN channels: {ours:,.0f} "
            f"({ours / tft:.0f} times the TFT, {ours / tcn:.2f} times the TCN)"
        )


if __name__ == "__main__":
    main()

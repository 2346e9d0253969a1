from datetime import date

import pytest
import torch

from knockon.assets.modelling.panels import load_for_training
from knockon.assets.modelling.split import Split
from knockon.models.tft_dcp.config import TftDcpConfig

SPLIT = Split(date(2024, 2, 18), date(2024, 3, 6), date(2024, 3, 9), date(2024, 3, 13))
SMALL = TftDcpConfig(hidden_size=32, tcn_channels=8, epochs=3, batch_size=64, device="cpu")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def world(small_home):
    """The encoder, and the simulated flights as a panel."""
    return load_for_training(small_home, SPLIT, SPLIT.last_day)

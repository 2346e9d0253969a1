import pytest
import torch

from knockon.models.target import DEPARTURE
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.training.models.tft_dcp_panels import load_for_training
from tests.support import SMALL_SPLIT

SMALL = TftDcpConfig(hidden_size=32, tcn_channels=8, epochs=3, batch_size=64, device="cpu")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def world(small_home):
    """The encoder, and the simulated flights as a panel."""
    return load_for_training(small_home, DEPARTURE, SMALL_SPLIT, SMALL_SPLIT.last_day)

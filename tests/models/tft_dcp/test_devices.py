"""What can be shown of the GPU's path without one. `python -m benchmarks.gpu` checks the rest on a GPU."""

import pytest
import torch

from knockon.errors import UserError
from knockon.models.devices import CPU, choose_device
from knockon.models.tft_dcp.panel import Panel
from knockon.models.tft_dcp.retrieval import ExactSearch

without_cuda = pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine where CUDA does not work")


@without_cuda
def test_a_listed_card_that_does_not_work_is_passed_over_with_the_cause(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    lines = []
    assert choose_device("auto", lines.append) == CPU
    assert "cannot use the cuda device" in lines[0]


@without_cuda
def test_a_device_that_was_asked_for_is_never_swapped_for_the_cpu():
    with pytest.raises(UserError, match="cannot use the cuda device"):
        choose_device("cuda")


def test_a_panel_that_does_not_fit_stays_where_it_is(world, monkeypatch):
    def run_out(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Panel, "to", run_out)
    assert world[1].panel.to_if_it_fits(CPU) is world[1].panel


def test_the_search_finds_the_same_cases_under_autocast():
    search, centre = ExactSearch(500, 32, 5, CPU), torch.randn(32)
    search.fill(centre + 0.05 * torch.randn(500, 32), torch.zeros(500), torch.zeros(500))
    queries, cutoffs = centre + 0.05 * torch.randn(50, 32), torch.ones(50)
    with torch.autocast("cpu", torch.bfloat16):
        found = search(queries, cutoffs)
    assert torch.equal(found.cases, search(queries, cutoffs).cases)

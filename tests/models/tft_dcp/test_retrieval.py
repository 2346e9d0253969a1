import pytest
import torch
from torch.nn.functional import normalize

from knockon.models.tft_dcp.retrieval import CellSearch, ExactSearch, fit_centroids


def exact(vectors, known_at):
    search = ExactSearch(len(vectors), vectors.shape[1], 5, torch.device("cpu"))
    search.fill(vectors, known_at, known_at.float())
    return search


def by_cells(vectors, known_at):
    return CellSearch(
        vectors, known_at, known_at, normalize(torch.randn(40, 8, generator=torch.Generator().manual_seed(1))), 5
    )


@pytest.mark.parametrize("searcher", [exact, by_cells])
def test_neither_the_flight_itself_nor_a_later_one_is_found(searcher):
    vectors, known_at = torch.randn(2000, 8), torch.arange(2000)
    found = searcher(vectors, known_at)(vectors, known_at - 1)
    assert (found.cases < known_at[:, None])[found.is_found].all()
    assert not found.is_found[0].any()
    assert found.is_found[200:].all()
    assert searcher(vectors, known_at)(vectors, known_at).cases[:, 0].tolist() == list(range(2000))


def test_later_cases_and_other_queries_change_no_result():
    vectors, known_at, queries = torch.randn(2000, 8), torch.arange(2000), torch.randn(300, 8)
    cutoffs = torch.full((300,), 999)
    whole = by_cells(vectors, known_at)(queries, cutoffs)
    assert torch.equal(by_cells(vectors[:1000], known_at[:1000])(queries[:7], cutoffs[:7]).cases, whole.cases[:7])


def test_cells_find_nearly_what_an_exact_search_does():
    vectors, known_at, queries, cutoffs = (
        torch.randn(20_000, 8),
        torch.zeros(20_000),
        torch.randn(200, 8),
        torch.ones(200),
    )
    truth = (normalize(queries) @ normalize(vectors).T).topk(5).indices
    found = CellSearch(vectors, known_at, known_at, fit_centroids(vectors, 100, seed=0), 5)(queries, cutoffs)
    assert (found.cases[:, :, None] == truth[:, None]).any(dim=2).float().mean() >= 0.95
    assert torch.equal(exact(vectors, known_at)(queries, cutoffs).cases, truth)


def test_an_empty_database_finds_nothing():
    assert not by_cells(torch.zeros(0, 8), torch.zeros(0))(torch.randn(3, 8), torch.ones(3)).is_found.any()

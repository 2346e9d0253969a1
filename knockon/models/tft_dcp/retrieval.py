"""Section 3.2.2: the k most similar past flights whose outcome was known at the cutoff."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

NOT_KNOWN = -2.0  # below any cosine
PROBES = 12


class Found(NamedTuple):
    cases: Tensor  # [queries, k]
    similarity: Tensor
    is_found: Tensor
    vectors: Tensor  # [queries, k, size]
    delay_min: Tensor  # what each case led to


def _nearest(queries: Tensor, cutoffs: Tensor, directions: Tensor, known_at: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """A flight's own outcome comes after its cutoff, so the same test keeps it from finding itself."""
    similarity = (queries @ directions.T).masked_fill_(known_at > cutoffs[:, None], NOT_KNOWN)
    return similarity.topk(min(k, len(directions)), dim=1)


class ExactSearch:
    """For the small database that training uses. It is refilled in place, because a captured CUDA graph needs that."""

    def __init__(self, cases: int, size: int, k: int, device: torch.device) -> None:
        self.vectors, self.directions = (torch.zeros(cases, size, device=device) for _ in range(2))
        self.known_at, self.k = torch.zeros(cases, dtype=torch.int64, device=device), k
        self.delay_min = torch.zeros(cases, device=device)

    def fill(self, vectors: Tensor, known_at: Tensor, delay_min: Tensor) -> None:
        self.delay_min.copy_(delay_min)
        self.vectors.copy_(vectors)
        self.directions.copy_(functional.normalize(self.vectors, dim=1))
        self.known_at.copy_(known_at)

    def __call__(self, queries: Tensor, cutoffs: Tensor) -> Found:
        queries = functional.normalize(queries.float(), dim=1)
        # In bf16, the cosines of the nearest cases would round to the same few values.
        with torch.autocast(queries.device.type, enabled=False):
            similarity, cases = _nearest(queries, cutoffs, self.directions, self.known_at, self.k)
        return Found(cases, similarity, similarity > NOT_KNOWN, self.vectors[cases], self.delay_min[cases])


def fit_centroids(vectors: Tensor, cells: int, seed: int, rounds: int = 12) -> Tensor:
    """Spherical k-means."""
    directions = functional.normalize(vectors.float(), dim=1)
    centroids = directions[torch.randperm(len(directions), generator=torch.Generator().manual_seed(seed))[:cells]]
    for _ in range(rounds):
        sums = torch.zeros_like(centroids).index_add_(0, _closest_cells(directions, centroids, 1)[:, 0], directions)
        centroids = functional.normalize(sums + 1e-3 * centroids, dim=1)
    return centroids


def _closest_cells(directions: Tensor, centroids: Tensor, count: int) -> Tensor:
    return torch.cat([(part @ centroids.T).topk(count, dim=1).indices for part in directions.split(2**13)])


class CellSearch:
    """For the whole database: cases are filed under their nearest centroid, and a query reads only its nearest cells.

    The centroids come from training, not from the cases. So a result depends neither on the other queries nor on
    cases that became known later.
    """

    def __init__(
        self, vectors: Tensor, known_at: Tensor, delay_min: Tensor, centroids: Tensor, k: int, probes: int = PROBES
    ) -> None:
        self.delay_min = delay_min.float()
        self.vectors, self.centroids, self.k, self.probes = vectors, centroids, k, min(probes, len(centroids))
        directions = functional.normalize(vectors.float(), dim=1)
        cell, order = _closest_cells(directions, centroids, 1)[:, 0].sort(stable=True)
        sizes = torch.bincount(cell, minlength=len(centroids)).tolist()
        self.cells = list(
            zip(*(part.split(sizes) for part in (order, directions[order], known_at[order])), strict=True)
        )

    def __call__(self, queries: Tensor, cutoffs: Tensor) -> Found:
        queries = functional.normalize(queries.float(), dim=1)
        probes = _closest_cells(queries, self.centroids, self.probes).flatten()
        by_cell = probes.argsort(stable=True).split(torch.bincount(probes, minlength=len(self.cells)).tolist())
        similarity = queries.new_full((len(probes), self.k), NOT_KNOWN)
        cases = torch.zeros_like(similarity, dtype=torch.int64)
        for (members, directions, known_at), cell_probes in zip(self.cells, by_cell, strict=True):
            for part in cell_probes.split(max(1, 2**22 // len(members))) if len(members) and len(cell_probes) else ():
                query_rows = part // self.probes
                best, where = _nearest(queries[query_rows], cutoffs[query_rows], directions, known_at, self.k)
                similarity[part, : best.shape[1]], cases[part, : best.shape[1]] = best, members[where]
        similarity, where = similarity.view(len(queries), -1).topk(self.k, dim=1)
        cases = cases.view(len(queries), -1).gather(1, where)
        vectors, delay_min = (
            each[cases].float() if len(each) else queries.new_zeros(*cases.shape, *each.shape[1:])
            for each in (self.vectors, self.delay_min)
        )
        return Found(cases, similarity, similarity > NOT_KNOWN, vectors, delay_min)

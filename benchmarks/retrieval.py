"""Retrieval from a million vectors beside faiss's exact index.

    python -m benchmarks.retrieval HOME MONTH        (needs the benchmarks extra, and a home with a trained tft_dcp)

The vectors are the encoder's own, for a million forecasts of that month, and the queries are other flights'.
"""

import sys
import time

import faiss
import torch
from torch.nn.functional import normalize

from knockon.models.target import DEPARTURE
from knockon.models.tft_dcp.model import TftDcpModel, sample_rows
from knockon.months import first_day, last_day
from knockon.storage.home import Home
from knockon.training.models.tft_dcp_panels import load_panel
from knockon.training.versions import latest_version

VECTORS, QUERIES = 1_000_000, 4096


def main(home_path: str, month: str) -> None:
    home, span = Home.at(home_path), (first_day(month), last_day(month))
    model = TftDcpModel.load(latest_version(home, "tft_dcp").folder / "network")
    loaded = load_panel(home, DEPARTURE, model.encoder, model.config.sequence_length, span)
    earlier, later = loaded.flown(*span).tensor_split([-QUERIES])
    vectors, queries = (
        normalize(model.embed(loaded.panel, sample_rows(loaded.panel, flights, count, seed=0)))
        for flights, count in ((earlier, VECTORS), (later, QUERIES))
    )
    exact, ours = faiss.IndexFlatIP(vectors.shape[1]), model.search(vectors, *torch.zeros(2, len(vectors)))
    exact.add(vectors.numpy())

    started = time.perf_counter()
    truth = torch.from_numpy(exact.search(queries.numpy(), model.config.top_k)[1])
    between = time.perf_counter()
    found = ours(queries, torch.ones(len(queries))).cases
    theirs, mine = len(queries) / (between - started), len(queries) / (time.perf_counter() - between)
    recall = (found[:, :, None] == truth[:, None]).any(dim=2).float().mean()
    print(f"{len(vectors):,} vectors, queries a second: faiss exact {theirs:,.0f}, knockon {mine:,.0f}")
    print(f"{mine / theirs:.1f} times as fast, at a recall of {recall:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Train TFT-DCP and score with it. torch is imported only by the steps that use it."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import pyarrow as pa

from knockon.assets.modelling import retrieval
from knockon.assets.modelling.promotion import offer
from knockon.assets.modelling.scoring import Scorer
from knockon.assets.modelling.split import Split
from knockon.assets.modelling.versions import Version
from knockon.assets.schema import ANALOGS, KEY, PREDICTIONS
from knockon.assets.storage.files import digest, read_json
from knockon.assets.storage.home import Home
from knockon.progress import say, track

NAME = "tft_dcp"
CODE_VERSION = 1
SCORING_ROWS = 2**16


def fit(home: Home, split: Split) -> dict[str, Any]:
    config = home.settings.tft_dcp
    version = Version.trained_on(home, NAME, split, config, CODE_VERSION)
    checkpoint = version.folder / "checkpoint.npz"
    with version.lock():
        if not (version.folder / "network").exists():
            from knockon.assets.modelling.panels import load_for_training
            from knockon.models.tft_dcp.model import train

            encoder, loaded = load_for_training(home, split, split.validate_until)
            training, validation = loaded.flown(*split.training_days), loaded.flown(*split.validation_days)
            panel = loaded.panel
            del loaded  # the keys are as large as the inputs, and training needs none
            version.folder.mkdir(parents=True, exist_ok=True)
            model = train(
                encoder, panel, training, validation, config, checkpoint, lambda line: say(f"TFT-DCP: {line}")
            )
            with version.writing("network") as folder:
                model.save(folder)
        checkpoint.unlink(missing_ok=True)
    verdict = offer(version, split, config, SCORER)
    stored = read_json(version.folder / "network" / "network.json")
    return dict(stored["about"], version=version.name, verdict=verdict, dropped_inputs=stored["encoder"]["dropped"])


def _forecast(version: Version, month: str, days: list[date]) -> Iterator[tuple[pa.Table, pa.Table]]:
    import numpy as np
    import torch

    from knockon.assets.modelling.panels import load_panel
    from knockon.models.tft_dcp.model import Model

    model = Model.load(version.folder / "network")
    cases, search = retrieval.open_database(version, model, month)

    def on_these_days(flights: pa.Table) -> np.ndarray:
        return np.isin(flights["flight_date"].to_numpy(), np.array(days, "datetime64[D]"))

    loaded = load_panel(version.home, model.encoder, model.config.sequence_length, (days[0], days[-1]), on_these_days)
    panel = loaded.panel
    parts = panel.is_open[loaded.chosen].nonzero().split(SCORING_ROWS)
    for part in track(filter(len, parts), f"Scoring {month}", len(parts)):
        flight, horizon = loaded.chosen[part[:, 0]], part[:, 1]
        forecast, found = model.predict(panel, (flight, horizon), search)
        cutoff = pa.array(60 * panel.cutoff(flight, horizon).numpy(), pa.timestamp("s"))
        rows = pa.table(loaded.keys(flight) | {"horizon_min": panel.horizons_min[horizon].numpy()})
        is_risky = torch.from_numpy(forecast["p_late"] >= model.config.analogs_from_p_late)
        row, rank = (found.is_found & is_risky[:, None]).nonzero().numpy().T
        past = cases.take(found.cases.numpy()[row, rank])
        analogs = {f"analog_{name}": past[name] for name in (*KEY, "dep_delay_min")}
        analogs |= {"analog_rank": rank + 1, "similarity": found.similarity.numpy()[row, rank]}
        yield _beside(rows, forecast | {"cutoff_utc": cutoff}), _beside(rows.take(row), analogs)


def _beside(rows: pa.Table, columns: dict[str, Any]) -> pa.Table:
    return pa.table({name: rows[name] for name in rows.column_names} | columns)


def _digest_inputs(version: Version, month: str) -> str:
    return digest([*retrieval.window_digests(version.home, month), retrieval.cases_up_to(version, month).digest])


SCORER = Scorer(NAME, (PREDICTIONS, ANALOGS), _forecast, _digest_inputs, retrieval.complete)

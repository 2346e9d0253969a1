"""Train TFT-DCP, encode its retrieval database, and score with it. torch is imported only inside the functions."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from knockon.progress import log, track
from knockon.schema import KEY
from knockon.storage.files import read_json
from knockon.training.model_spec import ScoringJob, TrainingJob
from knockon.training.versions import Version

if TYPE_CHECKING:
    from knockon.models.tft_dcp.model import TftDcpModel

NETWORK = "network"
SCORING_ROWS = 2**16


def train(job: TrainingJob, folder: Path) -> None:
    from knockon.models.tft_dcp import model
    from knockon.training.models.tft_dcp_panels import load_for_training

    split, config = job.split, job.home.settings.tft_dcp
    encoder, loaded = load_for_training(job.home, job.target, split, split.validate_until)
    panel, training, validation = loaded.panel, loaded.flown(*split.training_days), loaded.flown(*split.validation_days)
    del loaded  # the flights' keys take as much memory as their inputs, and training needs none of them
    trained, forecasts = model.train(
        encoder, panel, training, validation, config, job.version.checkpoint, lambda line: log(f"TFT-DCP: {line}")
    )
    trained.calibrated(forecasts).save(folder)


def can_train_longer(job: TrainingJob, folder: Path) -> bool:
    if not read_json(folder / "network.json")["about"]["is_cut_short"]:
        return False
    from knockon.models.devices import CPU, choose_device

    return choose_device(job.home.settings.tft_dcp.device, log) != CPU


def summarise(folder: Path) -> dict[str, Any]:
    stored = read_json(folder / "network.json")
    figures = {"loss_curve" if name == "curve" else name: value for name, value in stored["about"].items()}
    return figures | {"dropped_inputs": stored["encoder"]["dropped"]}


def encode_cases(job: ScoringJob) -> pa.Table | None:
    from knockon.training.models.tft_dcp_retrieval import encode_month

    return encode_month(job, _load(job.version))


def _load(version: Version) -> TftDcpModel:
    from knockon.models.tft_dcp.model import TftDcpModel

    with version.reading(NETWORK) as folder:
        return TftDcpModel.load(folder)


def predict(job: ScoringJob) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Batches of `predictions`, each with the `analogs` of its high-risk forecasts."""
    import torch

    from knockon.training.models.tft_dcp_panels import load_panel
    from knockon.training.models.tft_dcp_retrieval import open_database

    model = _load(job.version)
    cases, search = open_database(job, model)

    def is_on_these_days(flights: pa.Table) -> np.ndarray:
        return np.isin(flights["flight_date"].to_numpy(), np.array(job.days, "datetime64[D]"))

    days, length = (job.days[0], job.days[-1]), model.config.sequence_length
    loaded = load_panel(job.home, job.target, model.encoder, length, days, is_on_these_days)
    panel = loaded.panel
    batches = panel.is_waiting[loaded.chosen].nonzero().split(SCORING_ROWS)
    for batch in track(filter(len, batches), f"Scoring {job.month}", len(batches)):
        flight, horizon = loaded.chosen[batch[:, 0]], batch[:, 1]
        forecast, found = model.predict(panel, (flight, horizon), search, job.target)
        cutoff = pa.array(60 * panel.cutoff(flight, horizon).numpy(), pa.timestamp("s"))
        keys = pa.table(loaded.keys(flight) | {"horizon_min": panel.horizons_min[horizon].numpy()})
        is_risky = torch.from_numpy(forecast[job.target.p_late] >= model.config.analogs_from_p_late)
        row, rank = (found.is_found & is_risky[:, None]).nonzero().numpy().T
        past = cases.take(found.cases.numpy()[row, rank])
        analogs = {f"analog_{name}": past[name] for name in (*KEY, job.target.delay_column)}
        analogs |= {"analog_rank": rank + 1, "similarity": found.similarity.numpy()[row, rank]}
        yield _with_columns(keys, forecast | {"cutoff_utc": cutoff}), _with_columns(keys.take(row), analogs)


def _with_columns(rows: pa.Table, columns: dict[str, Any]) -> pa.Table:
    return pa.table({name: rows[name] for name in rows.column_names} | columns)

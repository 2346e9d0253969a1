"""Fill `model_comparison`."""

from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc

from knockon.assets.modelling.split import Split
from knockon.assets.months import month_of
from knockon.assets.schema import KEY, MODEL_COMPARISON, ROTATIONS
from knockon.assets.storage.engine import connect
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import WHOLE, Partition, Slice
from knockon.errors import UserError
from knockon.progress import say


def compare(home: Home, split: Split) -> None:
    if split.last_day <= split.validate_until:
        raise UserError(f"no day is left to test on after {split.validate_until}")
    from knockon.assets.modelling.panels import load_for_training
    from knockon.models.evaluation import evaluate
    from knockon.models.tft_dcp import comparison
    from knockon.models.tft_dcp.model import sample_rows
    from knockon.models.tft_dcp.training import choose_device

    config, test_days = home.settings.tft_dcp, (split.validate_until + timedelta(days=1), split.last_day)
    encoder, loaded = load_for_training(home, split, split.last_day)
    device = choose_device(config.device)
    panel, training = loaded.panel.to(device), loaded.flown(*split.training_days).to(device)
    validation, test = (
        sample_rows(panel, loaded.flown(*days).to(device), config.comparison_rows, config.seed)
        for days in (split.validation_days, test_days)
    )
    with connect(home) as db:
        Slice.of(home, ROTATIONS, *map(month_of, test_days)).bind(db)
        db.register("tested", pa.table(loaded.keys(test[0].cpu()) | {"place": range(len(test[0]))}))
        swapped = db.sql(f"select is_swapped from tested join rotations using ({', '.join(KEY)}) order by place")
        truth = {"is_swapped": swapped.to_arrow_table()["is_swapped"]}
        facts = {"dep_delay_min": panel.delay_min[test[0]], "horizon_min": panel.horizons_min[test[1]]}

        found = []
        for name, samples, forecast in comparison.compare(encoder, panel, training, validation, test, config, say):
            rows = pa.table(truth | {column: values.cpu().numpy() for column, values in (facts | forecast).items()})
            for horizon in (*panel.horizons_min.tolist(), None):
                every = rows.filter(pc.field("horizon_min") == horizon) if horizon else rows
                headline, with_swapped = every.filter(~pc.field("is_swapped")), evaluate(every)
                about = {"contender": name, "training_samples": samples, "horizon_min": horizon}
                about |= {"first_day": test_days[0], "last_day": test_days[1], "forecasts": len(headline)}
                found += [
                    about | {"metric": metric, "value": value, "value_all": with_swapped[metric]}
                    for metric, value in evaluate(headline).items()
                ]
        Partition(home, MODEL_COMPARISON, WHOLE).write_rows(db, [pa.Table.from_pylist(found)], digest(split, config))

"""Write a home's rows into a file for `python -m benchmarks.gpu`. This part needs knockon installed, and no GPU.

python -m benchmarks.gpu.export HOME ROWS [--train-until DAY] [--validate-until DAY]
"""

import argparse
from pathlib import Path

from benchmarks.gpu.rows import RealRows
from knockon.assets.resources import Training
from knockon.models.target import DEPARTURE
from knockon.storage.home import Home
from knockon.training.models.default_examples import network_examples
from knockon.training.models.tft_dcp_panels import load_for_training
from knockon.training.split import Split


def rows_of(home: Home, split: Split) -> RealRows:
    encoder, loaded = load_for_training(home, DEPARTURE, split, split.last_day)
    days = {"training": split.training_days, "validation": split.validation_days, "test": split.test_days}
    flights = {name: loaded.flown(*span) for name, span in days.items()}
    departures, _ = network_examples(home, split)
    return RealRows(encoder, loaded.panel, flights, departures.inputs, departures.examples())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home")
    parser.add_argument("rows", type=Path)
    parser.add_argument("--train-until", default="")
    parser.add_argument("--validate-until", default="")
    arguments = parser.parse_args()
    home = Home.at(arguments.home)
    split = Training(train_until=arguments.train_until, validate_until=arguments.validate_until).split(home)
    print(f"Split: {split}")
    rows_of(home, split).save(arguments.rows)


if __name__ == "__main__":
    main()

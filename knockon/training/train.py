"""The routine that every model's training steps go through: name the version, lock it, train, and promote."""

import shutil
from dataclasses import replace
from typing import Any

from knockon.errors import UserError
from knockon.months import month_of
from knockon.progress import log
from knockon.schema import FEATURES, FLIGHTS, ROTATIONS
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.datasets import require_both_classes
from knockon.training.model_spec import ModelSpec, Step, TrainingJob
from knockon.training.promotion import promote_if_no_worse
from knockon.training.split import Split
from knockon.training.versions import Version

TRAINING_TABLES = (FEATURES, FLIGHTS, ROTATIONS)


def version_for(home: Home, model: ModelSpec, split: Split) -> Version:
    """The name comes from the data, the settings and the code version, so a repeated request finds it again."""
    months = month_of(split.first_day), month_of(split.validate_until)
    data = [PartitionSet.of(home, table, *months).output_hash for table in TRAINING_TABLES]
    days = split.first_day, split.train_until, split.validate_until
    # The device is left out, so that a run can resume on another one.
    settings = {name: value for name, value in vars(model.settings(home)).items() if name != "device"}
    name = digest(data, days, model.target, settings, model.code_version)[:8]
    version = Version(home, model.name, f"{split.validate_until}-{name}")
    return _in_full(version) if _in_full(version).has_part(model.steps[0].part) else version


def _in_full(version: Version) -> Version:
    """Where a version that a CPU cut short is trained again on a GPU. Its forecasts differ, so its name must too."""
    return replace(version, name=f"{version.name}-full")


def run_step(home: Home, model: ModelSpec, step: Step, split: Split) -> dict[str, Any]:
    """Train the step's part unless it is stored already. After the last step, promote the version if it is no worse.

    Returns what Dagster shows of it.
    """
    version = train_part(model, step, version_for(home, model, split), split)
    with version.reading(step.part) as folder:
        summary = step.summarise(folder) | {"version": version.name, "split": str(split)}
    if step is model.steps[-1]:
        summary["verdict"] = promote_if_no_worse(model, version, split)
    return summary


def train_part(model: ModelSpec, step: Step, version: Version, split: Split) -> Version:
    """Returns the version that has the part, which is another if a GPU trains again what a CPU cut short."""
    home = version.home
    job = TrainingJob(home, version, model.target, model.learned_days(home, split))
    with version.lock():
        if damaged := version.damaged_files(step.part):
            log(f"{damaged[0]} is damaged, so it is trained again")
            # The later parts were fitted to this one.
            for later in model.steps[model.steps.index(step) :]:
                shutil.rmtree(version.folder / later.part, ignore_errors=True)
    if step.can_train_longer and version.has_part(step.part) and step.can_train_longer(job, version.folder / step.part):
        version = _in_full(version)
    with version.lock():
        for earlier in model.steps_before(step):
            if not version.has_part(earlier.part):
                raise UserError(f"{earlier.asset} has not been trained on this data and split: materialise it first")
        if not version.has_part(step.part):
            require_both_classes(home, model.target, job.split)
            with version.writing(step.part) as folder:
                step.train(replace(job, version=version), folder)
        if step is model.steps[-1]:
            version.checkpoint.unlink(missing_ok=True)
    return version

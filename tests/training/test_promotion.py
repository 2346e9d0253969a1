import re
import shutil

import numpy as np
import pytest

from knockon.training.promotion import promote_if_no_worse
from knockon.training.registry import DEFAULT
from knockon.training.scoring import score
from knockon.training.versions import CHECKSUMS, Version, latest_version
from tests.support import copy_of, knockon, published, stored


@pytest.mark.slow
def test_a_worse_version_is_set_aside_a_no_worse_one_takes_over_and_either_can_be_restored(trained_home, tmp_path):
    home = copy_of(trained_home, tmp_path / "home")
    first = latest_version(home, "default")

    def add_version(name, reversed_weights=None):
        version = Version(home, "default", f"2024-03-09-{name}")
        shutil.copytree(first.folder, version.folder)
        if reversed_weights:
            *layers, weights, bias = np.load(path := version.folder / "network" / reversed_weights).values()
            np.savez(path, *layers, -3 * weights, bias)
            (version.folder / "network" / CHECKSUMS).unlink()
        verdict = promote_if_no_worse(DEFAULT, version, first.split)
        score(home, DEFAULT, "2024-03")
        return verdict, stored(home, "select distinct model_version from predictions")[0][0]

    verdict, in_use = add_version("backward", "trial.npz")
    assert verdict.startswith(f"set aside: worse than {first.name}")
    assert (in_use) == (first.name)
    verdict, _ = add_version("arrivals", "en_route_holdout.npz")
    assert re.search(r"\(arr_(auc|mae) ", verdict)
    assert add_version("equal") == ("in service", "2024-03-09-equal")

    result = knockon("restore", "default", first.name, "--home", home.root)
    assert result.returncode == 0, result.stderr
    assert published(home, "select distinct model_version from predictions") == [(first.name,)]
    assert [line.split()[4] for line in result.stdout.splitlines() if first.name in line.split()[1:2]] == ["in"]
    replaced = Version(home, "default", "2024-03-09-equal")
    assert promote_if_no_worse(DEFAULT, replaced, first.split).startswith("set aside")

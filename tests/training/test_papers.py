import pytest

from knockon.training.papers.comparison import compare
from knockon.training.papers.replication import replicate
from knockon.training.versions import latest_version
from tests.support import copy_of, stored


@pytest.mark.slow
def test_the_absorbscore_papers_tables_and_its_replication(trained_home, tmp_path):
    home = copy_of(trained_home, tmp_path / "home")
    split = latest_version(home, "default").split
    compare(home, "absorbscore", split)
    aucs = dict(stored(home, "select contender, value from model_comparison where metric = 'auc' and horizon_min = 15"))
    assert aucs.keys() == {"logistic_regression", "decision_tree", "random_forest", "xgboost", "two_stage"}
    assert min(aucs.values()) > 0.5
    counted = "true_positives + true_negatives + false_positives + false_negatives"
    [(tested,)] = stored(home, "select count(*) from flights where flight_date > '2024-03-09' and not is_cancelled")
    assert (
        stored(home, f"select {counted} from thresholds where (contender, horizon_min) = ('two_stage', 60)")
        == [(tested,)] * 2
    )

    replicate(home, "absorbscore", split)
    query = "select published_value, hindsight_value != point_in_time_value, point_in_time_value > 0.5 from replication"
    assert stored(home, f"{query} where (contender, metric) = ('two_stage', 'auc')") == [(0.898, True, True)]
    assert stored(home, "select distinct model from predictions") == [("default",)]

"""Train a model of your own on knockon's rows, and see how it compares.

python examples/own_model.py HOME FIRST_DAY LAST_TRAINING_DAY FIRST_TEST_DAY LAST_TEST_DAY
"""

import sys

from sklearn.ensemble import HistGradientBoostingClassifier

import knockon

path, first_day, train_until, test_from, test_until = sys.argv[1:]
home = knockon.open(path)

training = home.training_set(first_day, train_until, horizons_min=60).to_pandas()
test = home.training_set(test_from, test_until, horizons_min=60, with_swapped=True).to_pandas()
inputs = training[home.input_names()].select_dtypes("number").dropna(axis="columns", how="all").columns

model = HistGradientBoostingClassifier(learning_rate=0.05, random_state=0).fit(training[inputs], training["is_late"])
test = test.assign(model="mine", p_late=model.predict_proba(test[inputs])[:, 1])

figures = home.evaluate(test).to_pandas().query("slice == 'headline' and metric == 'auc'")
print(figures[["model", "value", "low", "high", "difference", "p_value"]].to_string(index=False))

"""Everything that has a code version, and a fingerprint of the logic behind it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from knockon.features.derivation import Derivation
from knockon.features.derived_tables import MONTHLY, WHOLE_HISTORY
from knockon.live.backtest import backtest
from knockon.schema import FLIGHTS, PREDICTIONS, REJECTED_FLIGHTS, WEATHER, WEATHER_FORECASTS
from knockon.schema.backtest import BACKTEST_TABLES
from knockon.schema.evaluation import COMPARISON_SLICES, DRIFT, MODEL_COMPARISON, REPLICATION, THRESHOLDS
from knockon.schema.expectations import EXPECTATIONS
from knockon.schema.marts import STALE_PARTITIONS
from knockon.sources.formats import FORMATS
from knockon.sources.source_tables import build_flights, build_tafs, build_weather
from knockon.sources.staging import stage
from knockon.storage.files import PACKAGE, digest
from knockon.training.case_index import index_all_months
from knockon.training.drift import watch
from knockon.training.metrics import METRIC_TABLES, measure
from knockon.training.papers.comparison import compare
from knockon.training.papers.replication import replicate
from knockon.training.registry import MODELS
from knockon.training.rolling_origin import origins
from knockon.training.scoring import score
from tests.code_versions.source_graph import SourceGraph

RECORD = Path(__file__).with_name("recorded.json")


@dataclass
class Versioned:
    code_version: int
    roots: list  # the functions, classes and queries that make it
    declared: list = field(default_factory=list)  # the values in its declaration that affect it


def table(declaration, *roots, declared=()):
    columns = [(column.name, column.type, column.bounds, column.is_required) for column in declaration.columns]
    checks = [(each.column, each.condition, each.mostly) for each in EXPECTATIONS.get(declaration.name, [])]
    values = [columns, checks, declaration.key, declaration.order, *declared]
    return {declaration.name: Versioned(declaration.code_version, list(roots), values)}


def versioned():
    found = table(FLIGHTS, build_flights) | table(REJECTED_FLIGHTS, build_flights) | table(WEATHER, build_weather)
    found |= table(WEATHER_FORECASTS, build_tafs)
    for format in FORMATS:
        parser = {name: value for name, value in vars(format.parser).items() if not callable(value)}
        declared = {name: value for name, value in vars(format).items() if name != "code_version"} | {"parser": parser}
        roots = [stage, format.parser.parse]
        found[format.name] = Versioned(format.code_version, roots, [declared])
    for derivation in (*MONTHLY, WHOLE_HISTORY):
        roots = [Derivation, *derivation.queries, *filter(None, [derivation.build_rows, *derivation.build_tables])]
        roots += derivation.lists.values()
        inputs = {each.name: months_back for each, months_back in derivation.inputs.items()}
        for each in derivation.tables:
            found |= table(each, *roots, declared=[inputs, derivation.queries, derivation.settings])
    found |= table(PREDICTIONS, score, *(model.predict for model in MODELS.values()))
    for model in MODELS.values():
        found[model.name] = Versioned(model.code_version, [step.train for step in model.steps], [model.target])
        for each in model.extra_tables:
            found |= table(each, score, model.predict)
        if model.case_index:
            found |= table(model.case_index.table, index_all_months, model.case_index.encode)
    for each in METRIC_TABLES:
        found |= table(each, measure)
    found |= table(DRIFT, watch) | table(STALE_PARTITIONS)
    for each in (MODEL_COMPARISON, COMPARISON_SLICES, THRESHOLDS):
        found |= table(each, compare)
    for each in BACKTEST_TABLES:
        found |= table(each, backtest, origins)
    return found | table(REPLICATION, replicate)


def current(package=PACKAGE):
    """By name, the code version and the fingerprint. Moving a definition to another module changes neither."""
    graph = SourceGraph(package)
    return {
        name: [each.code_version, digest(sorted(map(digest, graph.logic(each.roots).values())), each.declared)]
        for name, each in versioned().items()
    }


def recorded():
    return json.loads(RECORD.read_text(encoding="utf-8"))


def changed_without_new_version(before, now):
    return [
        name
        for name, (code_version, fingerprint) in now.items()
        if name in before and fingerprint != before[name][1] and code_version <= before[name][0]
    ]

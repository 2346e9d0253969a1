"""Every model. Its assets, its versions, its promotion and its place in the commands all follow from its entry."""

from knockon.models.target import ARRIVAL, DEPARTURE
from knockon.schema import FEATURES, FLIGHTS
from knockon.schema.predictions import ANALOGS, FORECAST_LEVELS, RETRIEVAL_CASES
from knockon.training.model_spec import CaseIndex, ModelSpec, Step
from knockon.training.models import default, default_scoring, tft_dcp, two_stage

DEFAULT = ModelSpec(
    name="default",
    title="knockon's own model",
    code_version=4,
    target=DEPARTURE,
    steps=(
        Step(
            asset="default_network",
            description="The default model's networks: the distributions of the departure delay and the time en route.",
            library="pytorch",
            part=default_scoring.NETWORK,
            title="knockon's own network",
            train=default.train_network,
            summarise=default.summarise_network,
            uses_gpu=True,
        ),
        Step(
            asset="default_model",
            description="Trees for late and for cancelled, blended with the network and calibrated.",
            library="xgboost",
            part=default_scoring.BLEND,
            title="knockon's own model",
            train=default.train_blend,
            summarise=default.summarise_blend,
        ),
    ),
    predict=default_scoring.predict,
    scoring_inputs={FEATURES: 1, FLIGHTS: 1},
    extra_tables=(FORECAST_LEVELS,),
    other_targets=(ARRIVAL,),
    has_holdout_model=True,
)

TWO_STAGE = ModelSpec(
    name="two_stage",
    title="the published two-step model",
    code_version=3,
    target=DEPARTURE,
    steps=(
        Step(
            asset="absorb_model",
            description="Stage I: the airport-carrier buffers, the DelayAbsorbed label, CatBoost and its AbsorbScores.",
            library="catboost",
            part=two_stage.STAGE_ONE,
            title="the two-step model's first step",
            train=two_stage.train_stage_one,
            summarise=two_stage.summarise,
        ),
        Step(
            asset="two_stage_model",
            description="Stage II: XGBoost on the features and the AbsorbScore, calibrated, with an F-beta threshold.",
            library="xgboost",
            part=two_stage.STAGE_TWO,
            title="the two-step model's second step",
            train=two_stage.train_stage_two,
            summarise=two_stage.summarise,
        ),
    ),
    predict=two_stage.predict,
    scoring_inputs={FEATURES: 0},
)

TFT_DCP = ModelSpec(
    name="tft_dcp",
    title="the published neural network",
    code_version=4,
    target=DEPARTURE,
    steps=(
        Step(
            asset="tft_dcp_model",
            description="TFT-DCP's encoders and network, stopped early on the validation days. A killed run resumes.",
            library="pytorch",
            part=tft_dcp.NETWORK,
            title="the published neural network",
            train=tft_dcp.train,
            summarise=tft_dcp.summarise,
            uses_gpu=True,
            can_train_longer=tft_dcp.can_train_longer,
        ),
    ),
    predict=tft_dcp.predict,
    scoring_inputs={FEATURES: 1, FLIGHTS: 1},
    extra_tables=(ANALOGS,),
    case_index=CaseIndex(asset="retrieval_database", table=RETRIEVAL_CASES, encode=tft_dcp.encode_cases),
)

# The report describes the first of these that has been scored.
MODELS = {model.name: model for model in (DEFAULT, TWO_STAGE, TFT_DCP)}

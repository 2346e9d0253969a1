from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import pad

from knockon.models.devices import choose_device
from knockon.models.target import DEPARTURE
from knockon.models.tft_dcp import comparison
from knockon.models.tft_dcp.model import TftDcpModel, sample_rows, train
from knockon.models.tft_dcp.network import TftDcp, loss_of
from knockon.models.tft_dcp.training import StepOptions, Trainer, draw_rows
from tests.models.tft_dcp.conftest import SMALL
from tests.support import SMALL_SPLIT


def trainer_of(world, name="ablation_4_full", options=None, samples=2000):
    encoder, loaded = world
    contender = comparison.PAPERS_CONTENDERS[name]
    if contender.is_from_library:
        pytest.importorskip("neuralforecast", reason="needs the baselines extra")
    flights = loaded.flown(*SMALL_SPLIT.training_days)
    return Trainer(contender.build(encoder, SMALL), loaded.panel, flights, SMALL, options or StepOptions(64), samples)


def held_out(world, count=300):
    _, loaded = world
    return sample_rows(loaded.panel, loaded.flown(*SMALL_SPLIT.validation_days), count, seed=0)


def fit(world, config=SMALL, **options):
    encoder, loaded = world
    return train(
        encoder,
        loaded.panel,
        loaded.flown(*SMALL_SPLIT.training_days),
        loaded.flown(*SMALL_SPLIT.validation_days),
        config,
        **options,
    )[0]


@pytest.mark.parametrize("name", comparison.PAPERS_CONTENDERS)
def test_every_network_learns_and_forecasts_a_flight_alike_in_any_batch(world, name):
    trainer = trainer_of(world, name)
    rows = sample_rows(trainer.panel, trainer.flights, 300, seed=0)
    outcomes = trainer.panel.delay_min[rows[0]], trainer.panel.is_late[rows[0]]
    before = loss_of(trainer.predict(rows), *outcomes)
    trainer.advance(0, trainer.steps)
    together = trainer.predict(rows)
    assert loss_of(together, *outcomes) < before
    if name != "informer":  # its attention samples keys at random
        alone = trainer.predict((rows[0][5:6], rows[1][5:6]))
        np.testing.assert_allclose(torch.stack(alone)[:, 0], torch.stack(together)[:, 5], atol=1e-3)


@torch.no_grad()
def test_neither_the_amount_nor_the_content_of_padding_changes_a_forecast(world):
    network, batch = TftDcp(world[0], SMALL).eval(), world[1].panel.batch(*held_out(world), 14)
    longer = batch._replace(steps=pad(batch.steps, (0, 0, 9, 0)), is_step=pad(batch.is_step, (9, 0)))
    noisy = longer._replace(
        steps=torch.where(longer.is_step[..., None], longer.steps, 50 * torch.randn_like(longer.steps)),
        leg_delay_min=torch.where(batch.is_leg, batch.leg_delay_min, 999),
    )
    assert not batch.is_step.all()
    np.testing.assert_allclose(torch.stack(network(noisy)), torch.stack(network(batch)), atol=1e-3)


def test_the_last_relu_leaves_early_departures_reachable(world):
    network = TftDcp(world[0], SMALL)
    assert network.forecast(torch.tensor([[-99.0, 0, 0]])).mean_min == network.lowest < 0


def test_every_parameter_gets_a_gradient_and_beta_no_weight_decay(world):
    trainer = trainer_of(world)
    trainer.advance(0, 1)
    assert [name for name, parameter in trainer.network.named_parameters() if not parameter.grad.any()] == []
    [group] = [
        group
        for group in trainer.step.optimiser.param_groups
        if any(p is trainer.network.chain.beta for p in group["params"])
    ]
    assert group["weight_decay"] == 0


def test_an_epoch_has_each_flight_once_at_a_horizon_before_it_left(world):
    panel, flights = world[1].panel, world[1].flown(*SMALL_SPLIT.training_days)
    panel = replace(panel, is_waiting=panel.is_waiting & torch.tensor([False, True, True, True, True]))
    drawn, horizons = draw_rows(panel, flights, torch.Generator().manual_seed(0))
    assert sorted(drawn.tolist()) == flights.tolist()
    assert horizons.unique().tolist() == [1, 2, 3, 4]


def test_a_run_that_was_stopped_resumes_to_the_same_model(world, tmp_path):
    def stop_midway(line):
        lines.append(line)
        if len(lines) == 6:
            raise KeyboardInterrupt

    lines = []
    with pytest.raises(KeyboardInterrupt):
        fit(world, checkpoint=tmp_path / "checkpoint.npz", report=stop_midway)
    resumed, unbroken = fit(world, checkpoint=tmp_path / "checkpoint.npz", report=lines.append), fit(world)
    assert lines[7].startswith("resuming after")
    assert resumed.about == unbroken.about
    torch.testing.assert_close(resumed.network.state_dict(), unbroken.network.state_dict(), atol=0, rtol=0)


def test_training_stops_early_and_keeps_its_best_weights(world):
    trainer, rows = trainer_of(world, samples=10**6), held_out(world)
    curve = trainer.fit(rows, None, print)
    losses = [point["validation_loss"] for point in curve]
    assert curve[-1]["samples"] < 10**6 / 2
    assert losses.index(min(losses)) == len(losses) - 1 - SMALL.patience
    outcomes = trainer.panel.delay_min[rows[0]], trainer.panel.is_late[rows[0]]
    assert loss_of(trainer.predict(rows), *outcomes) == pytest.approx(min(losses))


@pytest.mark.parametrize("device", sorted({"cpu", choose_device("auto").type}))
def test_a_model_from_any_device_is_stored_and_scores_on_the_cpu(world, tmp_path, device):
    # With this patience, only the CPU's budget can end the training.
    config = replace(SMALL, device=device, cpu_samples=640, patience=100)
    model, panel, rows = fit(world, config), world[1].panel, held_out(world)
    model.save(tmp_path)
    search = model.search(model.embed(panel, rows), *panel.outcomes_of(rows[0]))
    np.testing.assert_equal(
        TftDcpModel.load(tmp_path).predict(panel, rows, search, DEPARTURE)[0],
        model.predict(panel, rows, search, DEPARTURE)[0],
    )
    if device == "cpu":
        assert model.about["curve"][-1]["samples"] == 640


def test_the_gpu_step_never_waits_for_a_value_and_trains_in_bf16(world):
    """A graph cannot hold a step whose Python depends on a tensor's value. That much can be shown without a GPU."""
    trainer = trainer_of(world, options=StepOptions(64, is_bf16=True))
    trainer.step.loss = torch.compile(trainer.step.loss, backend="eager", fullgraph=True)
    assert 0 < trainer.advance(0, 3) < 10
    assert StepOptions.for_device(torch.device("cpu"), SMALL, 10**7) == StepOptions(SMALL.batch_size)


def test_a_batch_that_is_gathered_on_the_host_trains_the_same(world):
    resident, on_host = (torch.manual_seed(0) and trainer_of(world) for _ in range(2))
    on_host.is_resident, on_host.step.loss = False, on_host._loss
    assert on_host.advance(0, 5) == resident.advance(0, 5)


def stop_at_check(count):
    def report(line):
        checks.append("validation loss" in line)
        if sum(checks) == count:
            raise KeyboardInterrupt

    checks = []
    return report


@pytest.mark.parametrize(("before", "after"), [(16, 128), (128, 16)])
def test_a_run_that_resumes_with_another_batch_size_goes_on_from_the_same_sample(world, tmp_path, before, after):
    config, checkpoint = replace(SMALL, epochs=99, patience=99, cpu_samples=1536), tmp_path / "checkpoint.npz"
    with pytest.raises(KeyboardInterrupt):
        fit(world, replace(config, batch_size=before), checkpoint=checkpoint, report=stop_at_check(4))
    curve = fit(world, replace(config, batch_size=after), checkpoint=checkpoint).about["curve"]
    assert [point["samples"] for point in curve] == list(range(128, 1537, 128))


def test_samples_from_a_gpu_do_not_count_against_the_budget_of_the_cpu_that_resumes(world, tmp_path, monkeypatch):
    config, checkpoint = replace(SMALL, epochs=99, patience=99, cpu_samples=1536), tmp_path / "checkpoint.npz"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(torch.nn.Parameter, "is_cpu", False, raising=False)
        fit(world, config, checkpoint=checkpoint, report=stop_at_check(8))
    about = fit(world, config, checkpoint=checkpoint).about
    assert about["curve"][-1]["samples"] == 1024 + 1536
    assert about["is_cut_short"]

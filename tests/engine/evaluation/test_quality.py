import numpy as np
import pytest
import torch
from scipy.stats import wasserstein_distance

from engine.config import RunConfig
from engine.data.loading import from_reading, load_dataset
from engine.evaluation import quality
from engine.evaluation.classifier import classifier_for
from engine.evaluation.summary import evaluate_run
from engine.gallery import GALLERY
from engine.models.autoencoder import Autoencoder
from engine.randomness import stream
from engine.readers.reading import Reading
from engine.runs import create_run, load_run
from engine.runs.history import read_examples, read_metrics
from engine.runs.record import read_record
from engine.training.trainer import train


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


@pytest.mark.parametrize("run", ["digits-s-drae", "mnist-vae"])
def test_the_shipped_classifiers_know_examples_that_they_never_saw(run):
    examples, classifier = read_examples(GALLERY / run), classifier_for(read_record(GALLERY / run).data)
    guesses = classifier(torch.from_numpy(examples.values) / 255).argmax(1).numpy()
    assert (guesses == examples.labels).mean() > 0.975


def test_a_user_s_images_called_digits_get_no_classifier(digits):
    assert classifier_for(from_reading(Reading("digits", digits.values.numpy())).spec) is None


def test_a_trained_model_lies_between_the_training_data_and_an_untrained_one(digits):
    run = load_run(GALLERY / "digits-s-drae")
    state = torch.get_rng_state()
    trained, untrained = (
        quality.sample_quality(model, digits, digits.held_out, stream(0, "test"))
        for model in (run.model, Autoencoder(run.config, digits.spec))
    )
    assert trained.floor == untrained.floor < trained.frechet < untrained.frechet / 10
    assert min(trained.precision, trained.recall) > 0.5 > untrained.recall
    assert (trained.real_samples, trained.generated_samples, trained.wasserstein) == (350, 10_000, None)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("weighted", [False, True])
def test_other_data_gets_the_exact_wasserstein_distance(weighted):
    random = np.random.default_rng(0)
    weights = random.integers(0, 4, 400).astype(float) if weighted else None
    dataset = from_reading(Reading("column", random.normal(size=(400, 1)), weights=weights))
    model, part = Autoencoder(RunConfig.for_shape((1,), data="column"), dataset.spec), dataset.held_out
    found = quality.sample_quality(model, dataset, part, stream(0, "test"))
    samples = quality.generate(model, found.generated_samples, stream(0, "test"))
    assert found.wasserstein == pytest.approx(wasserstein_distance(part[:][:, 0], samples[:, 0], part.weights))
    assert found.frechet is None and 0 < found.floor < found.wasserstein


def test_the_distance_follows_a_run_and_choosing_leaves_the_held_out_data_alone(tmp_path, digits):
    create_run(tmp_path / "run", RunConfig(model="vae", steps=150, snapshots=4, guarantee=False), dataset=digits)
    train(tmp_path / "run", dataset=digits)
    rows, run = read_metrics(tmp_path / "run"), load_run(tmp_path / "run")
    first, _, last = (row["validation_frechet"] for row in rows if "validation_frechet" in row)
    assert last == pytest.approx(quality.running_frechet(run.model, digits), rel=1e-4) and last < first
    assert 0 == rows[0]["cpu_seconds"] < rows[-1]["cpu_seconds"]
    assert not (tmp_path / "run/bounds/guarantee.json").exists()
    chosen, final = evaluate_run(run, digits, for_choosing=True), evaluate_run(run, digits)
    assert (chosen.part, chosen.real_samples, final.part, final.real_samples) == ("validation", 347, "held-out", 350)

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

IRIS = load_iris(as_frame=True).data


@pytest.fixture
def output_of(slicescope):
    def run(line):
        status, out, err = slicescope(*line.split())
        if status:
            assert not out and err.count("\n") == 1
            raise ValueError(err)
        return out

    return run


def test_the_version_is_the_project_s(output_of):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert output_of("--version") == f"SliceScope {project['version']}\n"


def test_compare_gives_one_answer_for_a_clean_and_a_messy_file(output_of):
    IRIS[50:100].to_csv("a.csv", index=False)
    IRIS[100:].to_csv("clean.csv", index=False)
    IRIS.iloc[100:, ::-1].assign(who="Ann").to_csv("messy.csv", sep=";", decimal=",", encoding="utf-8-sig")
    clean, messy = (
        json.loads(output_of(f"compare a.csv {b}.csv --json --permutations 19")) for b in ("clean", "messy")
    )
    assert clean.pop("notes") != messy.pop("notes") and clean == messy
    assert all(
        clean[name].keys() == {"value", "stderr"} for name in ("sfg", "max_sfg", "ssfg", "pssfg", "mssfg", "mpssfg")
    )
    assert clean["p_value"] == 0.05 and next(iter(clean["loadings"])) == "petal length (cm)"


def test_compare_prints_the_value_worked_by_hand_and_offers_to_rescale(output_of):
    np.save("a.npy", [0, 2])
    pd.DataFrame({"x": [0, 1, 5, 9], "w": [2, 2, 2, 0], "other": 0.5}).to_csv("b.csv", index=False)
    text = output_of("compare a.npy b.csv --beta 0.25 --weight w --ignore other")
    assert text.count("38.611") == 6 and "add --rescale" in text and "Left out 'other'" in text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare a.csv absent.csv", "absent.csv"),
        ("compare a.csv a.csv --beta 2", "beta"),
        ("compare a.csv a.csv --decimal ;", "decimal"),
        ("export run --out a.csv --what codes", "exists already"),
        ("export run --out b.csv", "--what"),
        ("export run --out b.zip --what codes", "must end in"),
        ("export run --out b.zip", "no run"),
        ("import a.csv", "not what its name says"),
    ],
)
def test_a_mistake_gets_one_line(output_of, tmp_path, line, cause):
    IRIS.to_csv("a.csv")
    with pytest.raises(ValueError, match=cause):
        output_of(line)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_a_table_is_trained_on_exported_and_sampled_elsewhere(output_of):
    IRIS.assign(w=1, kind="a").to_excel("iris.xlsx")
    assert "Left out '(column 1)'" in output_of("train --data iris.xlsx --weight w --steps 5 --snapshots 1 --out run")
    for line in ("export run --out run.zip", "import run.zip --out copy", "sample copy -n 7 --out samples.csv"):
        output_of(line)
    samples = pd.read_csv("samples.csv")
    assert list(samples) == list(IRIS) and len(samples) == 7 and samples.iloc[:, 0].between(4.3, 7.9).all()
    output_of("export run --what codes --out codes.npy")
    assert len(np.load("codes.npy")) == 150


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import engine.discrepancy", {"streamlit", "umap"}),
        ("import engine.readers.pairs, engine.export.archive, app.report", {"torch"}),
        ("from app.cli.main import cli; cli(['--help'], standalone_mode=False)", {"torch", "pandas", "streamlit"}),
    ],
)
def test_nothing_heavy_is_loaded_needlessly(code, unwanted):
    listing = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert "engine" in listing.split() and not unwanted & set(listing.split())

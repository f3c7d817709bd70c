import io
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine

from engine.comparison.compare import compare_clouds
from engine.comparison.settings import Settings
from engine.data.idx import FILES
from engine.readers.pairs import Pair
from engine.runs.record import read_record
from tests.browser.live import downloaded, no_runs_left, start, status, upload
from tests.engine.data import test_idx

MARKUP = "=<img src=/absent-a.png>![b](/absent-b.png)"  # if it were not text, the page would try to load it
NEW_RUN = "train?run=new&data=own&steps=150&snapshots=1&model=vae"


@pytest.fixture(autouse=True)
def tidy(server):
    with no_runs_left():
        yield


def choose(app, label, option):
    app.page.get_by_role("combobox", name=label).locator("visible=true").press_sequentially(option)
    app.page.get_by_role("option", name=option, exact=True).click()


def trained(app):
    folder = start(app)
    expect(status(app)).to_contain_text("Finished")
    app.settle().page.get_by_role("button", name="Download").click()
    return folder


def test_two_tables_are_compared_by_name_once_a_doubt_is_settled(app, tmp_path):
    wine = load_wine(as_frame=True).data.rename(columns={"proline": MARKUP})
    wine[:59].to_csv(tmp_path / "a.csv")
    wine.iloc[59:130, ::-1].assign(bottle=range(71)).to_csv(tmp_path / "b.csv", sep=";", decimal=",", index=False)
    app.open("discrepancy?view=own&kappa=10&statistic=sfg&k=5")
    expect(app.page.get_by_text("the clouds differ by more than chance")).to_be_visible()  # the example

    upload(app, tmp_path / "a.csv", "first-file")
    expect(app.page.get_by_text("Read 59 rows of 13 columns")).to_be_visible()
    upload(app, tmp_path / "b.csv", "second-file")
    expect(app.page.get_by_text("column 'bottle' counts up by one")).to_be_visible()
    assert not app.chart("own-values").count()
    app.page.locator(".st-key-second-file-choices button").click()
    choose(app, "Leave out", "bottle")
    expect(app.page.get_by_text("so the wide columns decide the result")).to_be_visible()
    app.page.mouse.click(600, 72)

    pair = Pair(wine[:59].to_numpy(), wine[59:130].to_numpy(), tuple(wine))
    for rescale in (False, True):
        expected = compare_clouds(pair, Settings(rescale=rescale, permutations=0))
        app.set("rescale", rescale)
        assert app.traces("own-values")[0]["x"] == pytest.approx([value for value, _ in expected.values.values()], 0.05)
    expect(app.chart("own-loadings")).to_contain_text(MARKUP[:20])

    app.set("view", "slice").set("view", "own")
    expect(app.page.get_by_text("Left out 'bottle'")).to_be_visible()


def test_real_tables_go_from_upload_to_samples_and_a_report(app, tmp_path):
    iris = load_iris(as_frame=True).frame
    iris.to_csv(tmp_path / "iris.csv")
    wine = load_wine(as_frame=True).frame
    wine.to_excel(tmp_path / "wine.xlsx", index=False, startrow=2)
    cancer = load_breast_cancer(as_frame=True).frame.rename(columns={"mean radius": MARKUP})
    cancer.to_csv(tmp_path / "cancer.csv", sep=";", decimal=",", encoding="utf-8-sig", index=False)

    for name, table in {"iris.csv": iris, "wine.xlsx": wine, "cancer.csv": cancer}.items():
        table = table.drop(columns="target")
        upload(app.open(NEW_RUN), tmp_path / name)
        expect(app.page.get_by_text(f"Read {len(table)} rows of {table.shape[1]} columns")).to_be_visible()
        trained(app)
        samples = pd.read_csv(downloaded(app, "CSV"))
        assert [column.removeprefix("'") for column in samples] == list(table)
        assert (abs(samples.mean().to_numpy() - table.mean()) < table.std()).all()

    report = downloaded(app, "Report").rename(tmp_path / "report.html")
    offline = app.page.context.browser.new_context(offline=True)
    page, noise = offline.new_page(), []
    page.on("console", lambda message: noise.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and noise.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator(".xtitle").first).to_have_text(MARKUP)
    assert not noise and not page.locator("img").count()
    offline.close()


def test_a_zip_of_pngs_goes_from_upload_to_samples_and_its_run_is_imported(app, tmp_path):
    digits = load_digits()
    with zipfile.ZipFile(tmp_path / "digits.zip", "w") as archive:
        for number in range(400):
            Image.fromarray((digits.images[number] * 15).astype(np.uint8)).save(png := io.BytesIO(), "PNG")
            archive.writestr(f"digits/{digits.target[number]}/{number}.png", png.getvalue())
    upload(app.open(NEW_RUN), tmp_path / "digits.zip")
    expect(app.page.get_by_text(re.compile(r"Read 400 images as 8×8, grey\..* 10 classes"))).to_be_visible()
    folder = trained(app)
    samples = np.load(downloaded(app, r"\.npy"))
    assert samples.shape == (100, 1, 8, 8)
    assert np.corrcoef(samples.mean(0).ravel(), digits.data.mean(0))[0, 1] > 0.9

    packed = downloaded(app, "The run as a zip").rename(tmp_path / "run.zip")
    assert json.loads(zipfile.ZipFile(packed).read("run.json"))["config"]["data"] == "./digits.zip"
    app.open("train?run=new").page.get_by_role("button", name="Import a run").click()
    upload(app, packed, "import-file")
    expect(status(app)).to_contain_text("Finished")
    imported = folder.with_name(app.query()["run"])
    assert imported != folder and read_record(imported).data == read_record(folder).data


def test_the_owner_names_a_folder_of_idx_files_and_trains_on_it(app, tmp_path):
    for name, array in zip(FILES, test_idx.ARRAYS, strict=True):
        (tmp_path / name).write_bytes(test_idx.packed(array))
    path = app.open("train?run=new&data=own&model=vae&steps=2&channels=2&width=8").page.get_by_placeholder("Or a path")
    path.fill(str(tmp_path))
    path.press("Enter")
    expect(app.page.get_by_text("12 test images to hold out")).to_be_visible()
    expect(app.page.locator(".st-key-picture img")).to_have_js_property("complete", True)
    folder = start(app)
    expect(status(app)).to_contain_text("Finished")
    assert (read_record(folder).config.data, read_record(folder).data.sizes.held_out) == (str(tmp_path), 12)

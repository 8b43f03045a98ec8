import base64
import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import ionoscore
from ionoscore.report import page as report_page
from ionoscore.report.page import write_report

MARKUP = "_<img src=x onerror=alert(1)>$^$"


@pytest.fixture(scope="module")
def report(files, cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    cli("evaluate", files["blend"], files["tilted"], files["daily"], "--report", path)
    return path


@pytest.fixture(scope="module")
def small(tiny, tmp_path_factory):
    path = ionoscore.predict(lambda window: window.tec + 1, tiny, tmp_path_factory.mktemp("small") / "small.h5")
    return ionoscore.score(path, detail=True)


def named(evaluation, model):
    return replace(evaluation, scores=evaluation.scores.model_copy(update={"model": model}))


def figure_texts(page):
    """The pieces of text in each figure."""
    images = page.evaluate("[...document.images].map(image => image.src)")
    trees = [ElementTree.fromstring(base64.b64decode(image.partition(",")[2])) for image in images]
    return [[text.text for text in tree.iterfind(".//{*}text")] for tree in trees]


def rows(table):
    """Each row's cells by their column's title."""
    titles = table.locator("thead th").all_inner_texts()
    found = [row.locator("th, td").all_inner_texts() for row in table.locator("tbody tr:has(td)").all()]
    return [dict(zip(titles[-len(cells) :], cells, strict=True)) for cells in found]


def numbers(text):
    words = text.translate(str.maketrans("−()%", "-   ")).split()
    return [float(word) for word in words if word != "to"]


def test_every_figure_shows_and_is_labelled_synthetic_like_the_page(report, visit, scored):
    page = visit(report)
    texts = figure_texts(page)
    assert len(texts) == 5 + len(scored["blend"].scores.sets["test"].storms) + 3
    assert all(any(text.startswith("Synthetic data") for text in figure) for figure in texts)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")
    assert "Synthetic data" in page.inner_text("header")
    assert "synthetic" in page.title()


def test_the_tables_give_the_numbers_of_the_json(report, visit, files, cli):
    page, scores = visit(report), json.loads(cli("evaluate", files["blend"], "--json", "-").stdout)["sets"]["test"]
    overall, measures = rows(page.locator("#scores table"))[0], rows(page.locator("#measures table"))[0]
    phases, storm = (rows(table)[0] for table in page.locator("#storms table").all())
    strongest, main = min(scores["storms"], key=lambda each: each["dst"]), scores["storm_phase"]["main"]
    expected = [
        (overall["RMSE"], scores["overall"]["rmse"]["mean"]),
        (overall["SSIM"], scores["overall"]["ssim"]["mean"]),
        (overall["Pooled RMSE"], scores["pooled"]["rmse"]["mean"]),
        (phases["Main"], main["rmse"]["mean"]),
        (storm["Recovery"], strongest["phases"]["recovery"]["rmse"]["mean"]),
        (measures["Night"], scores["measures"]["night_rmse"]["mean"]),
        (measures["High lat."], scores["measures"]["geomagnetic_rmse"]["high"]["mean"]),
    ]
    assert [numbers(text)[0] for text, _ in expected] == pytest.approx([value for _, value in expected], abs=5.1e-4)
    assert numbers(phases["Main"])[1] == pytest.approx(100 * main["rmse_increase"], abs=0.051)
    assert measures["L1 99% (m)"] == f"{scores['measures']['range_error_p99']:.2f}"


def test_the_best_file_is_bold_and_the_others_give_their_gap_to_it(report, visit, scored):
    table = visit(report).locator("#scores table")
    means = [scored[name].scores.sets["test"].overall.rmse.mean for name in ("blend", "tilted")]
    best, other = np.argsort(means)
    bold = table.locator("tbody").first.locator("tr:has(td:first-of-type.best) th").all_inner_texts()
    assert bold == [("Blend", "Tilted")[best]]
    gap, low, high = numbers(rows(table)[other]["Behind best"])
    assert low < gap < high
    assert gap == pytest.approx(means[other] - means[best], abs=5.1e-4)


def test_a_file_of_daily_forecasts_is_compared_on_the_daily_set_alone(report, visit):
    page = visit(report)
    models = [row["Model"] for row in rows(page.locator("#scores table"))]
    assert models == ["Blend", "Tilted", "Blend", "Tilted", "Daily"]
    for figure in figure_texts(page):
        on_daily = any("daily set" in text for text in figure)
        assert any(text.startswith("Daily") for text in figure) == on_daily
        assert any(text.startswith("Blend") for text in figure)


def test_every_link_leads_to_a_place_on_the_page_even_on_a_phone(report, visit):
    page = visit(report, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("a").count() > 9
    for link in page.locator("a").all():
        link.click()
        assert page.locator(":target").is_visible()


def test_only_the_strongest_storms_are_drawn_and_all_are_tabulated(scored, tmp_path, visit, monkeypatch):
    monkeypatch.setattr(report_page, "STORMS_DRAWN", 1)
    storms = scored["blend"].scores.sets["test"].storms
    page = visit(write_report(scored["blend"], tmp_path / "report.html"))
    assert page.locator(".storms tbody").count() == len(storms) > 1
    (drawn,) = [text for figure in figure_texts(page) for text in figure if "torm of" in text]
    assert f"{min(storms, key=lambda storm: storm.dst).time:%Y-%m-%d %H:%M}" in drawn


@pytest.mark.filterwarnings("error")
def test_any_name_is_shown_as_text_on_the_page_and_in_its_figures(small, tmp_path, visit):
    names = [MARKUP, "電離層 \x1b[0m", "Twin", "Twin", "W" * 200]
    page = visit(write_report([named(small, name) for name in names], tmp_path / "report.html"), width=360)
    shown = [MARKUP, "電離層 [0m", "Twin (3)", "Twin (4)", f"{'W' * 19}…{'W' * 12}"]
    assert [row["Model"] for row in rows(page.locator("#measures table"))] == shown
    assert set(shown) < {" ".join(text.split()) for text in figure_texts(page)[0]}
    assert page.locator("img:not([src^='data:'])").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert str(small.path.parent) not in page.content()


@pytest.mark.filterwarnings("error")
def test_a_perfect_forecast_of_one_day_without_storms_has_a_report(tmp_path, visit):
    benchmark = ionoscore.synthesize(tmp_path / "day.h5", train_days=0, valid_days=0, test_days=1)
    truth = {window.issue_time: window.target for window in benchmark.windows("test", targets=True)}
    path = ionoscore.predict(lambda window: truth[window.issue_time], benchmark, tmp_path / "perfect.h5")
    page = visit(write_report(ionoscore.score(path, benchmark, detail=True), tmp_path / "report.html"))
    assert "No storm falls in this set" in page.inner_text("#storms")
    assert rows(page.locator("#scores table"))[0]["RMSE"] == "0.000"


def test_a_model_fitted_to_the_test_days_is_flagged_at_the_top(tiny, tmp_path, visit):
    path = ionoscore.predict(lambda w: w.tec, tiny, tmp_path / "seen.h5", trained_on=tiny.index.periods("test"))
    page = visit(write_report(ionoscore.score(path, detail=True), tmp_path / "report.html"))
    assert "not held out" in page.inner_text("header")


def test_real_data_is_not_labelled_synthetic(starter, cli, tmp_path, visit):
    cli("reference", "persistence", "--benchmark", starter.path, "-o", tmp_path / "preds.h5")
    cli("evaluate", tmp_path / "preds.h5", "--report", tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    texts = [text for figure in figure_texts(page) for text in figure]
    assert "Storm of 2023-04-24 04:00 UT, Dst −209 nT" in texts
    assert "ynthetic" not in "".join([page.inner_text("body"), *texts])


def test_files_of_different_fingerprints_are_refused(files, small, cli, tmp_path):
    result = cli("evaluate", files["blend"], small.path, "--report", tmp_path / "report.html", status=1)
    assert "different fingerprints" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_report_is_never_written_over_a_prediction_file(small):
    before = small.path.read_bytes()
    with pytest.raises(ionoscore.IonoscoreError, match=r"\.html"):
        write_report(small, small.path)
    assert small.path.read_bytes() == before


def test_scores_without_detail_are_refused_with_the_remedy(small, tmp_path):
    with pytest.raises(ionoscore.IonoscoreError, match="detail=True"):
        write_report(ionoscore.score(small.path), tmp_path / "report.html")

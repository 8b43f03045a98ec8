import csv
import errno
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
import yaml

import ionoscore
from ionoscore.site.build import build_site
from ionoscore_schema.record import Record

MARKUP = """<img src=x onerror=alert(1)></script>"{{ 7*7 }}' &amp;"""
FILE = {"predictions": {"url": "https://example.org/preds.h5", "size": 4_000_000_000, "sha256": "ab" * 32}}
IMAGE = {"container": {"image": f"example.org/model@sha256:{'cd' * 32}"}}
DAYS = {"first": "2021-01-01", "last": "2021-04-10"}


def write_entry(root, folder, name, rmse, *, noise=0.02, **entry):
    """Made-up scores for 100 days. The entries share their hard days, and each adds its own `noise` to them."""
    wobble = np.random.default_rng(list(folder.encode())).normal(0, noise, 100)
    hard_days = 1.5 * np.sin(np.arange(100) * 2 * np.pi / 50)
    daily = rmse + hard_days + wobble - wobble.mean()
    figures = {
        "rmse": rmse,
        "r2": 1 - rmse**2 / 100,
        "ssim": 0.9 + rmse % 1 / 11,
        "skill": 1 - rmse / 4,
        "bias": -0.1,
        "pooled_rmse": 1.02 * rmse,
        "pooled_r2": 1 - rmse**2 / 101,
        "lead": {hours: rmse * (0.5 + hours**0.5 / 7) for hours in range(2, 25, 2)},
        "solar": {"very_weak": 0.4 * rmse, "weak": 0.7 * rmse, "intense": 1.6 * rmse},
        "storm_phase": {"quiet": 1.2 * rmse, "main": 3 * rmse, "full": 2 * rmse} if rmse < 10 else {},
    }
    sums = {"periods": [DAYS], "frames": [144] * 100, "rmse": list(144 * daily)}
    sums["persistence_rmse"] = list(144 * (4 + hard_days))
    test = {"samples": 1200, "validation": False, "target_days": [DAYS], "long_lead_ratio": 0.9}
    entry = {"name": name, "benchmark": "trial", "trained_on": [], "tuned_on": []} | entry
    source = entry.get("predictions", {}).get("sha256") or entry.get("container", {}).get("image")
    about = {"scorer_version": "0.1.0", "benchmark": "trial", "fingerprint": "0123456789abcdef", "synthetic": False}
    record = Record(**about, source=source, fitted_on=[], sets={"test": test | {"figures": figures, "days": sums}})
    place = root / "submissions" / folder
    place.mkdir(parents=True)
    (place / "entry.yaml").write_text(yaml.safe_dump(entry), encoding="utf-8")
    (place / "record.json").write_text(record.model_dump_json())


def write_entries(root):
    write_entry(root, "first", "Net 10", 2.5, **IMAGE, parameters=5_000_000, links={"code": "https://example.org/c"})
    write_entry(root, "close", "Net 9", 2.501, noise=0.3, **FILE, inputs=["TEC", "Dst"], license="CC-BY-4.0")
    marked = dict.fromkeys(("note", "authors", "inputs", "license"), MARKUP)
    write_entry(root, "markup", MARKUP, 3.2, **FILE, **marked, links={MARKUP: 'https://example.org/"><b>'})
    write_entry(root, "third", "Ångström", 3.201, noise=0.3, **FILE, undertrained=True)
    write_entry(root, "far", "Climatology", 11.4, commands=["ionoscore reference iri2020"])
    write_entry(root, "fitted", "Fitted", 2.0, **FILE, trained_on=[DAYS])
    shutil.copy(Path(__file__).parents[2] / "submissions/published.yaml", root / "submissions")


@pytest.fixture
def root(tmp_path):
    write_entries(tmp_path)
    return tmp_path


@pytest.fixture
def site(root, cli, monkeypatch):
    monkeypatch.chdir(root)
    cli("leaderboard", "--site", "site")
    return root / "site"


def board(page):
    return page.get_by_role("table", name="trial, test set")


def models(page):
    return board(page).locator("tbody th bdi").all_inner_texts()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_rows_show_their_rank_ties_provenance_and_interval(site, visit):
    rows = board(visit(site)).locator("tbody tr")
    assert [" ".join(text.split()) for text in rows.locator(".rank").all_inner_texts()] == [
        *("1", "2 ≈ 1", "3", "4 ≈ 3", "5", "–")
    ]
    assert [row.locator(".tag").all_inner_texts() for row in rows.all()] == [
        *(["container"], ["file"], ["file"], ["file", "undertrained"], ["reference"], ["file", "fitted to these days"])
    ]
    with (site / "leaderboard.csv").open(encoding="utf-8") as file:
        listed = [row for row in csv.DictReader(file) if row["benchmark"] == "trial"]
    for text, row in zip(rows.locator(".headline").all_inner_texts(), listed, strict=True):
        expected = [float(row[name]) for name in ("rmse", "rmse_low", "rmse_high")]
        assert [float(word) for word in text.split() if word != "to"] == pytest.approx(expected, abs=6e-4)


def test_a_heading_sorts_best_first_then_in_reverse_with_blanks_last(site, visit):
    page = visit(site)
    ranked = ["Net 10", "Net 9", MARKUP, "Ångström", "Climatology", "Fitted"]
    assert models(page) == ranked

    def sort(heading):
        board(page).get_by_role("button", name=heading, exact=True).click()
        return models(page)

    assert sort("RMSE") == ["Fitted", *ranked[:5]]  # 11.4 comes after 3.2, as a number
    assert sort("RMSE") == [*ranked[4::-1], "Fitted"]
    assert board(page).locator("[aria-sort=descending]").all_inner_texts() == ["RMSE"]
    assert sort("Skill") == ["Fitted", *ranked[:5]]
    assert sort("Storm RMSE")[-2:] == ["Ångström", "Climatology"]
    assert sort("Storm RMSE")[-2:] == ["Fitted", "Climatology"]
    assert sort("Model") == [MARKUP, "Ångström", "Climatology", "Fitted", "Net 9", "Net 10"]
    board(page).get_by_role("button", name="Rank").press("Enter")
    assert models(page) == ranked


def test_sorting_works_when_the_site_is_opened_from_disk(site, visit):
    page = visit(site / "index.html")
    board(page).get_by_role("button", name="Rank").click()
    assert models(page)[0] == "Climatology"


def test_published_figures_stand_apart_and_unranked(site, visit):
    quoted = visit(site).get_by_role("table", name="ionobench, test set")
    headings = quoted.locator("thead th").all_inner_texts()
    assert not {"Rank", "RMSE"} & set(headings)
    cells = quoted.locator("tbody tr").first.locator("th, td").all_inner_texts()
    assert dict(zip(headings, cells, strict=True))["Pooled RMSE"] == "2.252"
    assert set(quoted.locator(".tag").all_inner_texts()) == {"published"}


def test_every_link_within_the_site_leads_to_a_page_and_a_place(site, visit):
    page = visit(site)
    home, pending, seen = page.url, [page.url], set()
    while pending:
        address = pending.pop()
        if address in seen or not address.startswith(home) or address.endswith(".csv"):
            continue
        seen.add(address)
        response = page.goto(address)
        assert response is None or response.ok  # none for a jump within a page
        if place := unquote(urlsplit(address).fragment):
            assert page.evaluate("id => document.getElementById(id) !== null", place), address
        pending += page.evaluate("[...document.links].map(link => link.href)")
    assert sum("/entries/" in address for address in seen) == 6


def test_the_csv_downloads_as_the_repository_has_it(site, visit):
    page = visit(site)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_bytes() == (site.parent / "leaderboard.csv").read_bytes()


def test_an_entry_page_gives_its_scores_and_what_pins_it(site, visit):
    page = visit(site)
    board(page).get_by_role("link", name="Net 9").click()
    text = " ".join(page.inner_text("body").split())
    for fact in ("Rank on test 2 of 5", "2.501", "Main 7.503", "TEC, Dst", "CC-BY-4.0", "ab" * 32, "leader, Net 10"):
        assert fact in text


def test_markup_in_an_entry_is_shown_as_text(site, visit):
    page = visit(site)
    assert page.locator("img").count() == 0
    board(page).get_by_role("link", name=MARKUP).click()
    assert page.inner_text("h1") == MARKUP
    assert page.title().startswith(MARKUP)
    assert page.inner_text("body").count(MARKUP) == 6
    assert page.locator("img, script, .facts b").count() == 0


def test_on_a_phone_the_ranking_score_is_in_view_and_no_page_scrolls_sideways(site, visit):
    page = visit(site, width=360)
    for cell in board(page).locator(".headline").all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for name in ("markup", "first"):
        page.goto(f"{page.url.partition('entries/')[0]}entries/{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_leaderboard_without_entries_says_so(tmp_path, visit):
    (tmp_path / "submissions").mkdir()
    index = build_site(ionoscore.read_leaderboard(tmp_path), tmp_path / "site")
    assert "no entries yet" in visit(index).inner_text("main")


def test_a_rebuild_drops_withdrawn_entries_and_keeps_files_that_were_added(site, cli):
    added = [site / "CNAME", site / "entries/mine.html"]
    for path in added:
        path.write_text("mine")
    shutil.rmtree(site.parent / "submissions/far")
    cli("leaderboard", "--site", site)
    assert not (site / "entries/far.html").exists()
    assert "Climatology" not in (site / "index.html").read_text(encoding="utf-8")
    assert [path.read_text() for path in added] == ["mine", "mine"]


@pytest.mark.parametrize("target", ["mine", "mine/index.html", "."])
def test_a_folder_that_is_not_a_site_is_left_alone(site, cli, target):
    (site.parent / "mine").mkdir()
    (site.parent / "mine/index.html").write_text("mine")
    before = contents(site.parent)
    assert "new or empty folder" in cli("leaderboard", "--site", target, status=1).stderr
    assert contents(site.parent) == before


@pytest.mark.parametrize("room", [0, 3, 7])
def test_a_disk_that_fills_leaves_the_old_site_whole(site, monkeypatch, room):
    before, write, written = contents(site), Path.write_text, []
    write_entry(site.parent, "new", "New", 1.9, **FILE)
    leaderboard = ionoscore.read_leaderboard(site.parent)

    def write_until_full(path, text, **options):
        if len(written) == room:
            write(path, text[:10])
            raise OSError(errno.ENOSPC, "full")
        written.append(write(path, text, **options))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", write_until_full)
        with pytest.raises(ionoscore.IonoscoreError, match="No space left"):
            build_site(leaderboard, site)
    assert contents(site) == before
    build_site(leaderboard, site)
    assert (site / "entries/new.html").exists()

"""What `vkc inspect --html` writes. tests/browser opens it."""

import json
import re
from pathlib import Path

import pytest

from driving import NO_DRIVER, refused, save_identity, vkc
from pages import MARKUP, data_of, save_profile, save_residual_blocks

DRAW = ["inspect", "model.onnx", "--html", "page.html"]


def test_the_page_is_whole_and_holds_names_as_text():
    save_residual_blocks(2)
    vkc(*DRAW)
    page, data = Path("page.html").read_text(), data_of()
    assert page.count("</script>") == 2 and "<img" not in page and "<!--" not in page
    assert not re.search(r"<link|<script[^>]* src|@import|url\(|innerHTML|@\w+_(js|css)@", page)
    assert data["inputs"][0]["name"] == MARKUP and data["timedOn"] == ""
    assert f'"expand1{MARKUP}" (Conv)' in [name for row in data["dispatches"] for name in row["nodes"]]


def test_tensors_that_are_alive_together_lie_apart():
    save_residual_blocks(2)
    vkc(*DRAW)
    data = data_of()
    for row in data["dispatches"][1:-1]:
        tensors = [data["scratch"][i] for i in {*row["reads"], *row["writes"]}]
        ranges = sorted((tensor["offset"], tensor["offset"] + tensor["bytes"]) for tensor in tensors)
        ends = [end for both in ranges for end in both]
        assert len(ranges) > 1 and ends == sorted(ends) and ends[-1] <= data["scratchBytes"]


def test_times_come_from_what_bench_prints_or_from_runs():
    save_residual_blocks(1)
    printed = vkc("bench", "model.onnx", "--profile", "--json", "--runs", "1").stdout
    Path("profile.json").write_text(printed, "utf-16")  # As PowerShell redirects it.
    vkc(*DRAW, "--profile", "profile.json")
    times = [row["median_ms"] for row in json.loads(printed)["profile"]]
    assert [row["ms"] for row in data_of()["dispatches"]] == pytest.approx(times, abs=2e-5)
    vkc(*DRAW, "--schedule", "--chunks", "3")
    assert data_of()["timedOn"] and len(data_of()["chunks"]) == 3


def test_the_chunks_follow_the_profile_and_keep_to_the_budget():
    save_residual_blocks(2)
    total = sum(row["median_ms"] for row in save_profile(lambda i: 1 + i % 2)["profile"])
    vkc(*DRAW, "--profile", "profile.json", "--budget-ms", "5")
    times = [sum(piece["ms"] for piece in chunk["pieces"]) for chunk in data_of()["chunks"]]
    assert sum(times) == pytest.approx(total) and max(times) <= 5 and len(times) <= 5


@pytest.mark.parametrize(
    ("spoil", "saying"),
    [
        (lambda report: report.pop("profile"), "found none"),
        (lambda report: report["profile"].pop(), "found one of"),
        (lambda report: report["profile"][1].update(label="Other"), 'found "Other"'),
        (lambda report: report["profile"][1].update(median_ms="1"), "dispatch 1: expected a time"),
        (lambda report: report["profile"].__setitem__(0, [1]), "dispatch 0: expected"),
    ],
)
def test_a_profile_of_something_else_is_refused_and_the_old_page_stays(spoil, saying):
    save_residual_blocks(1)
    report = save_profile(lambda i: 1)
    before = Path("page.html").read_bytes()
    spoil(report)
    Path("profile.json").write_text(json.dumps(report))
    refused(*DRAW, "--profile", "profile.json", saying=["profile.json", saying, "vkc bench --profile --json"])
    assert Path("page.html").read_bytes() == before


def test_what_cannot_be_drawn_is_refused():
    save_identity(["n"])
    refused(*DRAW, saying=["--shape x="])
    refused(*DRAW, "--shape", "x=2", saying=["Vulkan"], env=NO_DRIVER)
    refused("inspect", "model.onnx", "--profile", "profile.json", saying=["needs --html"], status=2)
    refused("inspect", "--html", "model.onnx", "page.html", saying=["a page to write"], status=2)
    assert not Path("page.html").exists()

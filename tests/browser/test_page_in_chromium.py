"""The page of `vkc inspect --html`, opened from a file in headless Chromium."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from driving import node, save_model, vkc
from pages import MARKUP, data_of, save_profile, save_residual_blocks

SELECTED = "#rows [aria-selected=true]"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium")


@pytest.fixture
def page(browser, tmp_path, monkeypatch):
    """An error, a dialog or a request for anything but the page fails the test."""
    monkeypatch.chdir(tmp_path)
    tab, surprises = browser.new_page(viewport={"width": 1280, "height": 800}), []
    for event in ("pageerror", "console", "dialog"):
        tab.on(event, lambda what: surprises.append(str(what)))
    tab.on("request", lambda request: request.url.endswith("/page.html") or surprises.append(request.url))
    yield tab
    tab.close()
    assert surprises == []


def show(page, *flags):
    vkc("inspect", "model.onnx", "--html", "page.html", *flags)
    page.goto(Path("page.html").resolve().as_uri())
    return data_of()


def is_in_view(page):
    row, frame = (page.locator(selector).bounding_box() for selector in (SELECTED, "#rows"))
    return frame["y"] - 1 <= row["y"] and row["y"] + row["height"] <= frame["y"] + frame["height"] + 1


@pytest.mark.parametrize("blocks", [3, 340])
def test_every_dispatch_tensor_and_piece_of_a_chunk_is_drawn(page, blocks):
    save_residual_blocks(blocks)
    save_profile(lambda i: 9 if i == 5 else 0.5)
    data = show(page, "--profile", "profile.json")
    assert len(data["dispatches"]) >= 3 * blocks
    assert (
        page.get_by_role("option").count()
        == page.locator("#rows circle").count()
        == len(data["dispatches"]) + 2
    )
    assert page.locator("#memory .boxes rect").count() == len(data["dispatches"]) - 1
    assert page.locator("#chunks .boxes rect").count() == sum(
        len(chunk["pieces"]) for chunk in data["chunks"]
    )

    page.locator("#slowest button").first.click()
    assert page.inner_text("#details h2").startswith("5 ") and "9.00 ms" in page.inner_text("#details")
    assert page.locator("#chunks .marks rect").count() >= 3 and "split by workgroups" in page.inner_text(
        "#details"
    )
    page.keyboard.press("End")
    assert page.inner_text("#details h2").startswith("output") and is_in_view(page)


def test_the_keyboard_moves_follows_edges_and_finds(page):
    save_residual_blocks(30)
    show(page, "--layers", "4")

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        assert is_in_view(page)
        assert page.get_attribute("#rows", "aria-activedescendant") == page.get_attribute(SELECTED, "id")
        return page.inner_text("#details h2").split()[0]

    assert after("Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowUp") == "1"
    assert after("ArrowRight") == "2" and after("ArrowLeft", "ArrowLeft", "ArrowLeft") == "input"
    assert after("]", "]", "]") == "8" and after("[") == "4" and after("PageDown") == "24"
    assert after("/", *"ADD2") == "63" and page.inner_text("#matches") == "2 of 11"
    assert after("Enter") == "66" and after("Escape", "ArrowUp") == "65"
    assert after("ArrowDown") == "66"
    # The residual connection.
    assert {text.split()[0] for text in page.locator("#details button").all_inner_texts()} == {
        "63",
        "65",
        "67",
        "69",
    }


def test_a_click_on_a_chart_selects_its_dispatch(page):
    save_residual_blocks(3)
    show(page)
    page.locator("#memory .boxes rect").nth(4).click()
    assert (
        page.inner_text("#details h2").startswith("4 ") and page.locator("#memory .marks rect").count() == 2
    )


def test_names_stay_text(page):
    save_residual_blocks(1)
    save_profile(lambda i: 1)
    show(page, "--profile", "profile.json")
    assert all(MARKUP in page.text_content(part) for part in ("#source", "#rows", "#details"))
    assert page.locator("img").count() == 0


def luminance(colour):
    red, green, blue = (((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_is_legible_in_light_and_dark(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 320, "height": 640})
    save_residual_blocks(10)
    show(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator(f"{SELECTED} bdi").locator("..").bounding_box()["width"] > 120
    ground = luminance(page.eval_on_selector(SELECTED, "row => getComputedStyle(row).backgroundColor"))
    assert (ground > 0.5) == (scheme == "light")
    for colour in page.eval_on_selector_all(
        f"{SELECTED} *", "all => all.map(one => getComputedStyle(one).color)"
    ):
        darker, lighter = sorted([ground, luminance(colour)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_a_model_with_no_work_or_no_scratch_still_has_a_page(page):
    save_model([node("Relu", ["x"], ["y"])], {"x": [0]})
    assert "dispatches" not in show(page)
    assert "no work" in page.inner_text("#chunks") and "No tensor" in page.inner_text("#memory")

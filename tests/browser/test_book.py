"""Read every page of the book on a laptop, on a phone and in print, with no network."""

import json
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
SOURCES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *NOTEBOOKS]
VIEWS = {"phone": (390, "screen"), "laptop": (1280, "screen"), "print": (680, "print")}  # A4, less its margins

# The formulas that reach outside the window or a box that would hide them, or that shrank to under half size.
FIND_CLIPPED = """formulas => formulas.filter(formula => {
    const drawn = formula.querySelector("[data-mml-node=math], mjx-math").getBoundingClientRect();
    let left = 0, right = innerWidth;
    for (let box = formula; box; box = box.parentElement) {
        if (getComputedStyle(box).overflowX == "visible") continue;
        left = Math.max(left, box.getBoundingClientRect().left);
        right = Math.min(right, box.getBoundingClientRect().right);
    }
    const svg = formula.querySelector("svg");
    const tiny = svg && drawn.width && svg.getBoundingClientRect().width < svg.width.baseVal.value / 2;
    return drawn.left < left - 1 || drawn.right > right + 1 || tiny;
}).map(formula => formula.textContent)"""
FIND_SCROLLING = """boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1
    && getComputedStyle(box).overflowX == "auto").map(box => box.innerText.slice(0, 100))"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=ROOT / "build/book")) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module", params=SOURCES, ids=lambda path: path.stem)
def source(request):
    return request.param


@pytest.fixture(scope="module")
def tab(open_page):
    return open_page()


@pytest.fixture(scope="module")
def loaded_page(tab, site, source):
    tab.errors.clear()
    tab.goto(site + source.relative_to(ROOT).with_suffix(".html").as_posix())
    tab.evaluate("async () => { await window.MathJax?.startup?.promise; await document.fonts.ready }")
    return tab


@pytest.fixture
def page(loaded_page):
    set_view(loaded_page, "laptop")
    set_collapsed(loaded_page, True)
    return loaded_page


@pytest.fixture
def cells(source):
    return json.loads(source.read_bytes())["cells"] if source in NOTEBOOKS else []


def set_view(page, name):
    width, media = VIEWS[name]
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    page.evaluate("document.body.offsetWidth, document.getAnimations().forEach(slide => slide.finish())")


def set_collapsed(page, collapsed):
    """Open every details element, or restore those that an earlier call opened."""
    script = "item => { item.dataset.wasOpen ??= item.open; item.open = !collapsed || item.dataset.wasOpen == 'true' }"
    page.locator("article details").evaluate_all(f"(all, collapsed) => all.forEach({script})", collapsed)


def has_tag(cell, tag):
    return tag in cell["metadata"].get("tags", [])


def test_page_loads_offline_and_typesets_formulas(page):
    assert not page.errors
    assert not page.locator(".math:not(:has(mjx-container))").all_text_contents()
    assert not page.locator("mjx-container:has(merror, [data-mml-node=mtext][fill=red])").all_text_contents()
    assert not page.locator("article p", has_text=re.compile(r"\$\$|\\frac|\\tag")).all_text_contents()


@pytest.mark.parametrize("name", VIEWS)
def test_equations_are_not_clipped(page, cells, name):
    set_view(page, name)
    set_collapsed(page, False)
    assert not page.locator(":is(div.math, div.equation) mjx-container").evaluate_all(FIND_CLIPPED)
    shown = "".join(page.locator("div.math, div.equation").all_text_contents())
    for cell in cells:
        for number in re.findall(r"\\tag\{(.*?)\}", "".join(cell["source"])):
            assert f"({number})" in shown
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"


def test_outputs_do_not_scroll_on_laptop(page):
    set_collapsed(page, False)
    assert not page.locator(".cell_output, .cell_output *").evaluate_all(FIND_SCROLLING)


def test_notebook_page_links_to_notebook_file(page, source):
    links = page.locator("article a[href$='.ipynb']:visible").evaluate_all("all => all.map(link => link.href)")
    assert (source.read_bytes() in [page.request.get(link).body() for link in links]) == (source in NOTEBOOKS)


def test_live_cells_are_omitted(page, cells):
    kept = [cell for cell in cells if cell["cell_type"] == "code" and not has_tag(cell, "live")]
    assert page.locator("article div.cell").count() == len(kept) + sum(has_tag(cell, "exercise") for cell in kept)
    if cells:
        assert not page.locator("article p", has_text=re.compile("slider|run this cell", re.I)).all_inner_texts()


def test_images_have_distinct_alt_text(page):
    alts = page.locator("article img").evaluate_all("all => all.map(image => image.alt)")
    assert not [alt for alt in alts if " " not in alt or alts.count(alt) > 1]


@pytest.mark.parametrize("name", ["phone", "laptop"])
def test_click_enlarges_image(page, name):
    set_view(page, name)
    images = page.locator("article img:visible").all()
    for image in images[:1] + images[1:][-1:]:
        small = image.bounding_box()
        shape = image.evaluate("image => image.naturalWidth / image.naturalHeight")
        assert small["width"] / small["height"] == pytest.approx(shape, rel=0.02)
        image.click()
        large = page.locator("dialog[open] img")
        assert large.count() == 1
        assert large.bounding_box()["width"] > 1.3 * small["width"]
        page.keyboard.press("Escape")
        expect(large).to_have_count(0)


def test_answers_are_collapsed_and_stubs_visible(page, cells):
    questions = [cell for cell in cells if re.match(r"\*\*\d\. Predict, then run", "".join(cell["source"]))]
    results = page.locator(".tag_predict .cell_output").all()
    assert len(results) >= len(questions)
    assert not page.locator("article details[open]").count()
    assert not page.locator("article pre:visible", has_text="BEGIN SOLUTION").count() or not cells
    stubs = page.locator(".tag_stub pre:visible", has_text="your code here")
    assert stubs.count() == sum(has_tag(cell, "exercise") for cell in cells)
    for result in results:
        before = result.inner_text().strip()
        assert before == "\n".join(result.locator("summary").all_inner_texts())
        result.locator("summary").first.click()
        assert len(result.inner_text().strip()) > len(before)


def test_formulas_are_not_tab_stops(page):
    assert page.locator("mjx-container").evaluate_all("all => all.filter(formula => formula.tabIndex >= 0).length") == 0


def test_reference_tables_wrap_on_phone(page, source):
    set_view(page, "phone")
    selector = ".pst-scrollable-table-container:has(th:nth-child(2):last-child), dl.py dt"
    assert source in NOTEBOOKS or not page.locator(selector).evaluate_all(FIND_SCROLLING)


def test_dark_theme_prints_black_on_white_without_empty_frames(open_page, site):
    page = open_page(color_scheme="dark")
    page.goto(f"{site}notebooks/{NOTEBOOKS[5].stem}.html")
    assert page.locator("html").get_attribute("data-theme") == "dark"
    set_view(page, "print")
    script = "all => all.map(getComputedStyle).map(style => style.color + ' on ' + style.backgroundColor)"
    colors = page.locator("article :is(h1, p, td, pre, pre span):visible").evaluate_all(script)
    assert set(colors) == {"rgb(0, 0, 0) on rgb(255, 255, 255)"}
    assert "Correct." not in page.locator("article").inner_text()
    assert not page.locator("div.cell:visible:not(:has(:is(pre, img, table):visible))").count()


def search(page, site, query):
    page.goto(f"{site}search.html?q={query}")
    expect(page.locator(".search-summary")).to_contain_text("Search finished")
    page.wait_for_load_state("networkidle")
    return page.locator("ul.search > li")


@pytest.mark.parametrize(
    ("query", "expected"), [("k-means", "#term-"), ("rl.sweep", "api.html#rl.sweep"), ("softmax", "/02_")]
)
def test_search_ranks_definition_in_first_three(open_page, site, query, expected):
    links = search(open_page(), site, query).locator("a").evaluate_all("all => all.map(link => link.href)")
    assert any(expected in link for link in links[:3]), links[:3]


def test_search_excerpts_omit_solutions(open_page, site):
    results = search(open_page(), site, "BEGIN SOLUTION").all_inner_texts()
    lessons = [text for text in results if re.match(r"\d\d\.|Lab ", text)]
    assert lessons and not [text for text in lessons if "SOLUTION" in text]


@pytest.mark.parametrize("menu", ["primary", "secondary"])
def test_phone_menu_opens_and_closes_after_choice(open_page, site, menu):
    page = open_page(390)
    page.goto(f"{site}notebooks/{NOTEBOOKS[1].stem}.html")
    page.locator(f".{menu}-toggle:visible").click()
    assert page.locator(f"#pst-{menu}-sidebar-modal[open]").count() == 1
    before = page.url
    page.locator("dialog[open] li a:visible").last.click()
    expect(page).not_to_have_url(before)
    expect(page.locator("dialog[open]")).to_have_count(0)


def test_sidebar_lists_every_page_and_collapses(open_page, site):
    page = open_page()
    page.goto(site + "index.html")
    links = page.locator(".bd-docs-nav a").evaluate_all("all => all.map(link => link.getAttribute('href'))")
    names = [Path(link).stem for link in links]
    assert set(names) >= {path.stem for path in SOURCES[1:]}
    numbered = [name for name in names if name[0].isdigit()]
    assert numbered == sorted(numbered)
    page.locator(".primary-toggle:visible").click()
    assert page.locator(".pst-sidebar-hidden").count() == 1

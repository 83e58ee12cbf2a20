"""Chromium from PATH, with no network access (`make browser`)."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tools.publishing.rendering import launch_browser

TIMEOUT = 120_000  # ms. Every wait is for a condition, so only a failure takes this long.


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=TIMEOUT)
    with launch_browser() as browser:
        yield browser


@pytest.fixture(scope="module")
def open_page(browser):
    """Return a factory of pages. A page's `errors` lists script errors, missing files and external requests."""

    def open_page(width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(TIMEOUT)
        page.errors = []
        page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), lambda route: route.abort())
        page.on("requestfailed", lambda request: page.errors.append(f"could not load {request.url}"))
        page.on("response", lambda response: response.status == 404 and page.errors.append(f"missing {response.url}"))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()

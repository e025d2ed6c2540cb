import shutil

import pytest
from browser.page import title
from playwright.sync_api import expect, sync_playwright
from web.conftest import one_search_server  # noqa: F401
from web.serving import serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def url():
    with serving("--movetime", "0.02") as (_, url):
        yield url


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(request, playwright):
    name = getattr(request, "param", "chromium")
    path = next(filter(None, map(shutil.which, (name, f"{name}-browser", f"{name}-esr"))), None)
    if not path:
        pytest.skip(f"this test needs {name} on PATH")
    browser = getattr(playwright, name).launch(
        executable_path=path, channel="moz-firefox" if name == "firefox" else None
    )
    yield browser
    browser.close()


@pytest.fixture
def visit(browser, url):
    """Opens the page in a new profile, or `beside` another tab. A script error, alert or outside request fails."""
    contexts, troubles = [], []

    def visit(address=url, beside=None, first="Your move", **options):
        options = {"reduced_motion": "reduce", "viewport": {"width": 1200, "height": 680}} | options
        contexts.append(beside.context if beside else browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith((address, "blob:")) or troubles.append(request.url))
        page.goto(address)
        expect(title(page)).to_have_text(first)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not troubles

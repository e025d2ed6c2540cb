import json
import shutil

import pytest
from browser.page import FILE, load, title
from playwright.sync_api import expect, sync_playwright
from web.conftest import home, one_search_server  # noqa: F401
from web.serving import serving_in_thread

expect.set_options(timeout=30_000)
# An ordinary Firefox, not Playwright's own build, cannot emulate media features.
FIREFOX_LAUNCH = {"channel": "moz-firefox", "firefox_user_prefs": {"ui.prefersReducedMotion": 1}}
NO_EMULATION = dict.fromkeys(("color_scheme", "contrast", "forced_colors", "reduced_motion"), "null")


@pytest.fixture
def url(home):  # noqa: F811
    with serving_in_thread(movetime=0.02) as url:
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
    browser = getattr(playwright, name).launch(executable_path=path, **FIREFOX_LAUNCH if name == "firefox" else {})
    yield browser
    browser.close()


@pytest.fixture
def visit(browser, url):
    """Opens the page in a new profile, or `beside` another tab. A script error, alert or outside request fails."""
    contexts, troubles = [], []

    def visit(address=url, beside=None, first="Your move", stored=None, **options):
        media = NO_EMULATION if browser.browser_type.name == "firefox" else {"reduced_motion": "reduce"}
        options = media | {"viewport": {"width": 1200, "height": 680}} | options
        contexts.append(beside.context if beside else browser.new_context(**options))
        page = contexts[-1].new_page()
        if stored:  # Playwright's storage_state writes from a page that it closes at once, which can lose large items.
            page.add_init_script(f"window.name ||= Object.assign(localStorage, {json.dumps(stored)}) && 'filled'")
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda request: (
                request.url.startswith((address.partition("?")[0], "blob:", "data:")) or troubles.append(request.url)
            ),
        )
        page.goto(address)
        expect(title(page)).to_have_text(first)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not troubles


@pytest.fixture
def page(visit):
    """With a small file open."""
    page = visit()
    load(page, FILE)
    page.uncheck("#engine")
    return page

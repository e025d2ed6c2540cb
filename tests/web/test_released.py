"""The routes of a release still answer, and what it stored in the browser still opens (in test_browser.py)."""

import json

import httpx
import pytest
from release.test_stored_files import EXPECTED
from web.serving import serving_in_thread


@pytest.fixture(scope="module")
def url():
    with serving_in_thread(movetime=0.01) as url:
        yield url


@pytest.mark.parametrize(("route", "released"), EXPECTED["api"].items())
def test_a_released_route(url, route, released):
    body = released["request"]
    answer = httpx.request(
        "GET" if body is None else "POST",
        f"{url}api/{route}",
        content=body if body is None or isinstance(body, str) else json.dumps(body),
        headers={"Content-Type": "application/json"},
        timeout=60,
        trust_env=False,
    )
    assert answer.status_code == 200
    last = json.loads(answer.text.splitlines()[-1])
    assert set(released["keys"]) <= set(last[0] if isinstance(last, list) else last)

import pytest
from web.serving import client_of, serving_in_thread


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A data folder with no work in it."""
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def client(home):
    with client_of(movetime=0.02) as client:
        yield client


@pytest.fixture
def one_search_server(home):
    """The address of a server with room for one search, which would run for a long time."""
    with serving_in_thread(searches=1, movetime=60) as url:
        yield url

import pytest
from web.serving import serving_in_thread


@pytest.fixture
def one_search_server():
    """The address of a server with room for one search, which would run for a long time."""
    with serving_in_thread(searches=1, movetime=60) as url:
        yield url

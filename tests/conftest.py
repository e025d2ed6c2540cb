import signal

import pytest
from hypothesis import settings
from support import FUZZ_SCALE

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100 * FUZZ_SCALE)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """Keeps the user's own databases out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CROWNHEAD_HOME", str(tmp_path_factory.mktemp("home")))
        yield

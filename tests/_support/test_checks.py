import pytest

from engine._support import checks


@pytest.mark.parametrize("reported", [0, -4096])
def test_a_system_that_reports_no_memory_refuses_no_hash(monkeypatch, reported):
    monkeypatch.setattr(checks, "_reported_memory", lambda: reported)
    assert checks.check_hash_size(64) == 64


def test_a_hash_beyond_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(checks, "_reported_memory", lambda: 32 << 20)
    with pytest.raises(ValueError, match="32 MB of memory"):
        checks.check_hash_size(64)

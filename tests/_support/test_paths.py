import os
import sys

import pytest

from engine._support.paths import replacing

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and pipes")


@posix_only
def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with replacing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)


@posix_only
def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(pipe) as file:
            file.write(b"new")
        assert (pipe.is_fifo(), reader.read()) == (True, b"new")


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError) as caught, replacing(tmp_path / "missing" / "out"):
        pass
    assert caught.value.filename == str(tmp_path / "missing" / "out")

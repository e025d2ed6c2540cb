"""What only the Windows download can lack. `make test-windows-zip` runs this."""

from pathlib import Path

import pytest
from support import DOWNLOAD
from web.serving import Client, serving

import engine

pytestmark = pytest.mark.skipif(not DOWNLOAD, reason="`make test-windows-zip` builds the download")


def test_it_serves_the_whole_page_and_keeps_a_game():
    static = Path(engine.__file__).parent / "web/static"
    with serving("--movetime", "0.02") as (_, url), Client(base_url=url, timeout=60, trust_env=False) as client:
        for path in filter(Path.is_file, static.rglob("*")):
            assert client.get(path.relative_to(static).as_posix()).content == path.read_bytes()
        game = client.change(client.ask("new", human="black", level="easy"), "move", move="11-15")
        assert "11-15" in client.saved(game) and client.ask("move", level="beginner")["move"]


def test_it_holds_the_plug_ins_and_the_manual():
    names = "crownhead64.dll", "crownhead-russian.dll", "crownhead-browser.cmd", "crownhead-files/docs/guides/play.md"
    assert [name for name in names if not Path(DOWNLOAD, name).is_file()] == []

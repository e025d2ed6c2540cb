import re
from pathlib import Path

import pytest

from engine.protocols.hub.server import HubServer
from engine.protocols.uci.server import UciServer

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    ("server", "protocol", "declaration"),
    [(UciServer, "uci", r"option name (.+?) type"), (HubServer, "hub", r"param name=(\S+)")],
)
def test_the_manual_lists_every_option(server, protocol, declaration):
    output = []
    server(output.append).serve([protocol.encode()])
    names = re.findall(declaration, b"".join(output).decode())
    page = "".join((DOCS / f"{name}.md").read_text(encoding="utf-8") for name in (protocol, "options"))
    assert names
    assert [name for name in names if f"`{name}`" not in page] == []

import json
import re
import signal
import socket
import sqlite3
import sys
from contextlib import closing

import httpx
import pytest
from support import crownhead
from web.serving import ask_for_a_move, client_of, files, finds_room, serving

import engine
from engine.cli import run
from engine.web.app import App
from engine.web.requests import MAX_PLIES, MAX_REQUEST_BYTES
from engine.web.routes.games import MAX_FILE_BYTES, MAX_GAMES
from engine.web.searches import Searches
from engine.web.settings import Settings


@pytest.fixture(scope="module")
def client():
    with client_of(movetime=0.01) as client:
        yield client


def reports(response):
    assert response.status_code == 200
    return [json.loads(line) for line in response.text.splitlines()]


def test_the_page_may_load_only_its_own_files(client):
    response = client.get("/")
    assert "<title>Crownhead</title>" in response.text
    assert response.headers["content-security-policy"].startswith("default-src 'self'")
    assert client.get("/main.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    ("listening", "headers", "status"),
    [
        ("127.0.0.1", {"Host": "localhost:8421", "Origin": "http://localhost:8421"}, 200),
        ("127.0.0.1", {"Host": "[::1]:8421"}, 200),
        ("127.0.0.1", {"Host": "other.example"}, 403),
        ("127.0.0.1", {"Host": "127.0.0.1.other.example:8421"}, 403),
        ("127.0.0.1", {"Host": "192.0.2.7:8421"}, 403),
        ("127.0.0.1", {"Host": ""}, 403),
        ("127.0.0.1", {"Origin": "http://other.example"}, 403),
        ("127.0.0.1", {"Origin": "http://127.0.0.1:1"}, 403),
        ("127.0.0.1", {"Origin": "null"}, 403),
        ("0.0.0.0", {"Host": "192.0.2.7:8421"}, 200),
        ("0.0.0.0", {"Host": "other.example"}, 403),
        ("study.example", {"Host": "Study.example:8421"}, 200),
    ],
)
def test_foreign_hosts_and_origins_are_refused(listening, headers, status):
    with client_of(host=listening) as client:
        assert client.post("/api/line", json={}, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("line", [], "must be a JSON object"),
        ("line", {"variant": "chess"}, "unknown variant"),
        ("line", {"variant": "\ud800"}, "unknown variant"),
        ("line", {"fen": 7}, "fen must be text"),
        ("line", {"fen": "W:W99:B1"}, "not on the board"),
        ("line", {"moves": "11-15"}, "moves must be a list"),
        ("line", {"moves": [None]}, "each item of moves must be text"),
        ("line", {"moves": ["11-18"]}, "can only play"),
        ("line", {"moves": ["11-15"] * (MAX_PLIES + 1)}, "the limit is 2000"),
        ("choices", {}, "must start with"),
        ("choices", {"route": [10**40]}, "between 1 and 32"),
        ("choices", {"route": [True]}, "whole number"),
        ("move", {"level": "grandmaster"}, "Level must be one of"),
        ("move", {"fen": "W:W:B1"}, "the game is over"),
        ("hint", {"fen": "W:W:B1"}, "the game is over"),
        ("analyse", {"fen": "W:W:B1"}, "the game is over"),
        ("judge", {}, "no move to judge"),
        ("new", {"human": "red"}, "red"),
        ("new", {"fen": "W:W:B"}, "each side needs at least one piece"),
        ("open", {"pasted": 1}, "pasted must be text"),
        ("works", {"offset": -1}, ">= 0"),
        ("example", {"collection": 0, "number": 1}, "no such game"),
        ("build", {}, "cannot have any"),
        ("change", {"id": "a", "tab": "a", "bases": [], "edit": {"kind": "burn"}}, "burn"),
        ("change", {"id": "a", "tab": "a", "bases": [], "edit": {"kind": "note", "mark": "}"}}, "mark"),
    ],
)
def test_a_bad_request_is_told_why(client, path, body, cause):
    response = client.post(f"/api/{path}", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert response.status_code == 400
    assert cause in response.json()["error"]


@pytest.mark.parametrize("content", [b"", b"{", b"\xff", b"[" * 100_000], ids=["empty", "cut", "binary", "deep"])
def test_what_is_not_json_is_refused(client, content):
    response = client.post("/api/line", content=content, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()) == (400, {"error": "the request is not JSON"})


def test_wrong_methods_types_and_sizes_are_refused(client):
    assert client.get("/api/line").status_code == 405
    assert client.post("/api/nothing", json={}).status_code == 404
    assert client.post("/api/line", content="{}").status_code == 415
    assert client.post("/api/line", json={"fen": " " * MAX_REQUEST_BYTES}).status_code == 413
    assert client.post("/api/open", json={"pasted": " " * 2 * MAX_FILE_BYTES}).status_code == 413
    assert "limit of 8 MB" in client.refusal("open", files=files(a=b" " * MAX_FILE_BYTES, b=b" "))
    assert "10,000 games" in client.refusal("open", pasted="11-15 *\n" * (MAX_GAMES + 1))
    assert client.post("/api/game", json={"id": "none"}).status_code == 404


def test_a_line_comes_back_position_by_position(client):
    tree = client.ask("line", fen="W:W22:B14,1", moves=["22 - 18", "14:23"])
    nodes = tree["line"]["nodes"]
    assert [(node["text"], node["number"], node["isSecond"]) for node in nodes] == [
        ("22-18", 1, True),
        ("14x23", 2, False),
    ]
    positions = [tree["start"], *(node["position"] for node in nodes)]
    assert [(each["movable"], each["forced"]) for each in positions] == [([22], False), ([14], True), ([], False)]
    assert positions[-1]["outcome"] == {"winner": "black", "text": "Black wins: White has no pieces left."}


@pytest.mark.parametrize(
    ("variant", "fen", "route", "rule"),
    [
        ("italian", "W:W22,24,31:B18,20,11,1,2", [22], "must take the most pieces"),
        ("italian", "W:W22,24,31:B18,20,11,1,2", [22, 13], "must take the most pieces"),
        ("american", None, [1], "the piece on 1 is blocked"),
        ("american", None, [21], "the side to move has no piece on 21"),
    ],
)
def test_a_refused_pick_gives_the_rule(client, variant, fen, route, rule):
    assert rule in client.ask("choices", variant=variant, fen=fen, route=route)["refusal"]


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_a_notation_question_is_a_choice_of_that_side_in_the_variants_notation(client, variant):
    for side in ("white", "black"):
        tree = client.ask("question", variant=variant, side=side)
        board, (node,) = engine.Board(variant, tree["start"]["fen"]), tree["line"]["nodes"]
        assert (board.turn.name.lower(), len(board.legal_moves) > 1) == (side, True)
        assert node["text"] == board.short_text(board.parse_move(node["move"]), board.variant.pdn_capture_mark)


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_every_level_answers_with_a_legal_move(client, variant):
    for level in engine.LEVELS:
        (answer,) = reports(client.post("/api/move", json={"variant": variant, "level": level}))
        assert answer["move"] in map(str, engine.Board(variant).legal_moves)


def test_analysis_streams_deepening_lines_scored_for_white(client):
    found = reports(client.post("/api/analyse", json={"fen": "B:W29,30,31,32,25,26:B1,2"}))
    assert [report["depth"] for report in found[:2]] == [1, 2]
    assert len(found[-1]["lines"]) == 3
    assert all(line["share"] > 0.5 for line in found[-1]["lines"])


@pytest.mark.parametrize(
    ("text", "choices", "variant"),
    [
        ("W:Wc3:Bf6", {"fallback": "brazilian"}, "brazilian"),
        ('  "W:W31-50:B1-20."\n', {"fallback": "american"}, "international"),
        ("W:Wa2,b2:Ba7", {"fallback": "american"}, "turkish"),
        ("W:W22:B1", {"variant": "russian"}, "russian"),
        ("1. 32-28 19-23", {"fallback": "american"}, "international"),
    ],
)
def test_a_pasted_position_or_game_finds_its_variant(client, text, choices, variant):
    game = client.ask("open", pasted=text, **choices)
    assert (game["tree"]["variant"], game["isInferred"]) == (variant, "variant" not in choices)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "no FEN or game"), (b"W:W99:B1", "99"), (b"1. 99-98", "1. 99-98"), (b"PK\x03\x04\x14\0\x08\0", "not text")],
)
def test_what_holds_no_game_is_refused(client, content, cause):
    assert cause in client.refusal("open", files=files(a=content))


def test_of_several_files_the_bad_ones_are_named_and_the_rest_opened(client):
    game = client.ask("open", files=files(a=b"1. 9-13", b=b"", c=b"1. 9-14"))
    assert (game["work"]["games"], game["skipped"]) == (2, ["b.pdn: there is no FEN or game in that"])
    assert [str(each.moves[0]) for each in engine.pdn.read_text(client.saved(game))] == ["9-13", "9-14"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_keeps_its_names_notes_and_result_on_the_way_in_and_out(client, encoding):
    text = '[White "Zoë"]\r\n[Result "1-0"]\r\n{Go} 1. 11-15! {Best} 24-20 *\r\n\r\n[Event "2"]\r\n1. 11-15 22-13 *'
    whole = client.ask("open", files=files(a=text.encode(encoding)), variant="american")
    broken = client.ask("game", id=client.ask("games", game=whole["id"])["rows"][1]["id"])
    assert ([node["move"] for node in broken["tree"]["line"]["nodes"]], "22-13" in broken["fault"]) == (["11-15"], True)
    edited = client.change(client.ask("game", id=whole["id"]), "note", path=[1], comment="So")
    (game,) = engine.pdn.read_text(client.saved(edited, whole=False))
    assert (game.tags["White"], game.tags["Result"], game.comment) == ("Zoë", "1-0", "Go")
    assert [(str(node.move), node.mark, node.comment) for node in game.nodes] == [
        ("11-15", "!", "Best"),
        ("24-20", "", "So"),
    ]


def test_searches_are_bounded_and_an_abandoned_one_stops(one_search_server):
    with httpx.stream("POST", f"{one_search_server}api/analyse", json={}, timeout=60, trust_env=False) as analysis:
        lines = analysis.iter_lines()
        assert json.loads(next(lines))["depth"] == 1
        assert ask_for_a_move(one_search_server) == 429
    assert finds_room(one_search_server)


def test_a_move_that_nobody_waits_for_stops(one_search_server):
    body = {"level": "max", "fen": "B:W21-31:B1-12"}
    with pytest.raises(httpx.ReadTimeout):
        httpx.post(f"{one_search_server}api/move", json=body, timeout=httpx.Timeout(60, read=0.3), trust_env=False)
    assert finds_room(one_search_server)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_serve_listens_on_loopback_and_ctrl_c_ends_it_in_mid_search():
    with serving("--movetime", "60") as (process, url):
        assert url.startswith("http://127.0.0.1:")
        with httpx.stream("POST", f"{url}api/analyse", json={}, timeout=60, trust_env=False) as analysis:
            process.send_signal(signal.SIGINT)
            assert "error" not in json.loads(list(analysis.iter_lines())[-1])
        assert (process.wait(60), process.stderr.read()) == (0, "")


def test_a_taken_port_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = crownhead("serve", "--no-browser", "--port", taken.getsockname()[1], timeout=60)
    assert result.returncode == 1
    assert result.stderr.startswith("crownhead: cannot listen on 127.0.0.1 port")
    assert result.stderr.count("\n") == 1


def test_every_route_needs_the_key_if_there_is_one():
    with closing(App(Settings(), Searches())) as app:
        paths = [f"/api{route.path}" for route in app.routes[0].routes]
    with client_of(host="0.0.0.0", key="right") as client:
        for headers in ({}, {"Crownhead-Key": "wrong"}):
            assert {client.post(path, json={}, headers=headers).status_code for path in paths} == {403}
            assert {client.get(path, headers=headers).status_code for path in paths} == {405}
        assert ("/api/works" in paths, client.get("/").status_code) == (True, 200)
        assert client.post("/api/works", json={}, headers={"Crownhead-Key": "right"}).status_code == 200


def test_off_loopback_the_address_has_a_key_that_outlives_the_server(home, monkeypatch, capsys):
    def printed(*options):
        assert run(["serve", "--no-browser", "--port", "0", *options]) == 0
        return re.search(r"http://127.0.0.1:\d+/(\S*)", capsys.readouterr().out)[1]

    monkeypatch.setattr("engine.cli.serve.listen", lambda host, port: socket.create_server(("127.0.0.1", 0)))
    monkeypatch.setattr("engine.web.server.serve", lambda app, listener: None)
    first = printed("--host", "0.0.0.0")
    assert re.fullmatch(r"\?key=[\w-]{22}", first)
    assert (printed("--host", "0.0.0.0"), printed()) == (first, "")
    (home / "board.key").unlink()
    assert printed("--host", "0.0.0.0") != first


@pytest.mark.parametrize("fault", ["not a database", "has format 2, from Crownhead"])
def test_a_store_that_cannot_be_read_is_named_and_left_as_it_is(home, fault):
    App(Settings(), Searches()).close()
    path = home / "board.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    path.write_bytes(b"damaged" * 99 if "database" in fault else path.read_bytes())
    before, result = path.read_bytes(), crownhead("serve", "--no-browser", "--port", 0, timeout=60)
    assert (result.returncode, result.stderr.count("\n"), path.read_bytes()) == (1, 1, before)
    assert fault in result.stderr
    assert "board.sqlite" in result.stderr

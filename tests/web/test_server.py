import json
import signal
import socket
import sys
from contextlib import contextmanager

import httpx
import pytest
from support import crownhead
from web.serving import ask_for_a_move, finds_room, serving, serving_in_thread

import engine
from engine.web.requests import MAX_FILE_BYTES, MAX_GAMES, MAX_PLIES, MAX_REQUEST_BYTES


@contextmanager
def client_of(**settings):
    with serving_in_thread(**settings) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        yield client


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
        assert client.post("/api/game", json={}, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("game", [], "must be a JSON object"),
        ("game", {"variant": "chess"}, "unknown variant"),
        ("game", {"variant": "\ud800"}, "unknown variant"),
        ("game", {"fen": 7}, "fen must be text"),
        ("game", {"fen": "W:W99:B1"}, "not on the board"),
        ("game", {"moves": "11-15"}, "moves must be a list"),
        ("game", {"moves": [None]}, "each item of moves must be text"),
        ("game", {"moves": ["11-18"]}, "can only play"),
        ("game", {"moves": ["11-15"] * (MAX_PLIES + 1)}, "the limit is 2000"),
        ("choices", {}, "must start with"),
        ("choices", {"route": [10**40]}, "between 1 and 32"),
        ("choices", {"route": [True]}, "whole number"),
        ("move", {"level": "grandmaster"}, "Level must be one of"),
        ("move", {"fen": "W:W:B1"}, "the game is over"),
        ("hint", {"fen": "W:W:B1"}, "the game is over"),
        ("analyse", {"fen": "W:W:B1"}, "the game is over"),
        ("judge", {}, "no move to judge"),
        ("export", {"resigned": "red"}, "white or black"),
        ("export", {"names": {"white": 1}}, "each item of names must be text"),
        ("export", {"moves": ["11-15"], "marks": {"1": "}"}}, "mark"),
    ],
)
def test_a_bad_request_is_told_why(client, path, body, cause):
    response = client.post(f"/api/{path}", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert response.status_code == 400
    assert cause in response.json()["error"]


@pytest.mark.parametrize("content", [b"", b"{", b"\xff", b"[" * 100_000], ids=["empty", "cut", "binary", "deep"])
def test_what_is_not_json_is_refused(client, content):
    response = client.post("/api/game", content=content, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()) == (400, {"error": "the request is not JSON"})


def test_wrong_methods_types_and_sizes_are_refused(client):
    assert client.get("/api/game").status_code == 405
    assert client.post("/api/nothing", json={}).status_code == 404
    assert client.post("/api/game", content="{}").status_code == 415
    assert client.post("/api/game", json={"fen": " " * MAX_REQUEST_BYTES}).status_code == 413
    assert client.post("/api/open", content=iter([b" " * MAX_FILE_BYTES, b" "])).status_code == 413
    assert "10,000 games" in client.post("/api/open", content="11-15 *\n" * (MAX_GAMES + 1)).json()["error"]


def test_a_game_comes_back_position_by_position(client):
    game = client.post("/api/game", json={"fen": "W:W22:B14,1", "moves": ["22 - 18", "14:23"]}).json()
    assert [(move["text"], move["number"], move["second"]) for move in game["moves"]] == [
        ("22-18", 1, True),
        ("14x23", 2, False),
    ]
    assert [(each["movable"], each["forced"]) for each in game["positions"]] == [
        ([22], False),
        ([14], True),
        ([], False),
    ]
    assert game["positions"][-1]["outcome"] == {"winner": "black", "text": "Black wins: White has no pieces left."}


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


def opened(client, content, query=""):
    response = client.post(f"/api/open?{query}", content=content)
    return response.json() if response.status_code == 200 else response.json()["error"]


@pytest.mark.parametrize(
    ("text", "query", "variant"),
    [
        ("W:Wc3:Bf6", "fallback=brazilian", "brazilian"),
        ('  "W:W31-50:B1-20."\n', "fallback=american", "international"),
        ("W:Wa2,b2:Ba7", "fallback=american", "turkish"),
        ("W:W22:B1", "variant=russian", "russian"),
        ("1. 32-28 19-23", "fallback=american", "international"),
    ],
)
def test_a_pasted_position_or_game_finds_its_variant(client, text, query, variant):
    assert [game["variant"] for game in opened(client, text, query)] == [variant]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no FEN or game"), ("W:W99:B1", "99"), ("1. 99-98", "1. 99-98"), (b"PK\x03\x04\x14\0\x08\0", "not text")],
)
def test_what_holds_no_game_is_refused(client, content, cause):
    assert cause in opened(client, content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_keeps_its_names_notes_and_result_on_the_way_in_and_out(client, encoding):
    text = '[White "Zoë"]\r\n[Result "1-0"]\r\n{Go} 1. 11-15! {Best} 24-20 *\r\n\r\n[Event "2"]\r\n1. 11-15 22-13 *'
    whole, broken = (
        client.post("/api/tree", json={"pdn": entry["pdn"], "variant": entry["variant"]}).json()
        for entry in opened(client, text.encode(encoding), "variant=american")
    )
    assert ([node["move"] for node in broken["line"]["nodes"]], "22-13" in broken["problem"]) == (["11-15"], True)
    (game,) = engine.pdn.read_text(client.post("/api/write", json=whole).json()["pdn"])
    assert (game.tags["White"], game.tags["Result"], game.comment) == ("Zoë", "1-0", "Go")
    assert [(str(node.move), node.mark, node.comment) for node in game.nodes] == [
        ("11-15", "!", "Best"),
        ("24-20", "", ""),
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


def test_a_drill_is_judged_by_the_reviews_move_or_if_it_has_none_by_one_that_stays(client):
    drill = {"variant": "american", "fen": "W:W27,31,32:B1,17,19", "played": "31-26", "streak": 0}
    for findings in ({}, {"better": "27-23", "loss": 0.4}):
        (solution,) = reports(client.post("/api/drill", json=drill | findings))
        answers = [
            reports(client.post("/api/drill", json=drill | findings | {"answer": move}))
            for move in ("27-23", "31-26", "32-28")
        ]
        assert (solution["move"], [answer["right"] for (answer,) in answers]) == ("27-23", [True, False, False])

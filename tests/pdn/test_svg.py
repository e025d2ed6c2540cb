from xml.etree import ElementTree

import pytest

from engine import VARIANTS, Board
from engine.svg import board_svg


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def discs(svg):
    return [
        (float(disc.get("cx")), float(disc.get("cy"))) for disc in elements(svg, "circle") if disc.get("fill") != "none"
    ]


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=str)
def test_every_piece_and_label_is_drawn(variant):
    svg = board_svg(Board(variant))
    assert len(set(discs(svg))) == 2 * variant.men
    labels = set("abcdefgh12345678") if variant.algebraic else set(variant.square_names[1:])
    assert {text.text for text in elements(svg, "text")} == labels
    assert not elements(board_svg(Board(variant), numbers=False), "text")


def test_white_is_at_the_bottom_unless_flipped():
    board = Board("russian", "W:Wa1:B")
    ((x, y),), ((flipped_x, flipped_y),) = discs(board_svg(board)), discs(board_svg(board, flipped=True))
    assert x == flipped_y < y == flipped_x


@pytest.mark.parametrize("arrow", ["26x10", (26, 10), [26, 17, 10], ("26x10", "red"), ((26, 10), "red")])
def test_an_arrow_follows_the_whole_capture(arrow):
    svg = board_svg(Board("american", "W:W26:B14,22"), arrows=[arrow])
    assert len(elements(svg, "polyline")[0].get("points").split()) == 3


def test_a_colour_stays_text():
    color = '"/><script>alert(1)</script>'
    svg = board_svg(Board(), arrows=[("11-15", color)])
    assert elements(svg, "polygon")[0].get("fill") == color and not elements(svg, "script")


@pytest.mark.parametrize("options", [{"arrows": [(1, 33)]}, {"arrows": [(1, 1)]}, {"arrows": ["up"]}, {"size": 0}])
def test_bad_arguments(options):
    with pytest.raises(ValueError):
        board_svg(Board(), **options)

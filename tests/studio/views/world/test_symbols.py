"""The World tab's symbols and legend."""

from goap.link import Marker
from studio.models.session import Page
from studio.views.world.symbols import MarkerSymbols, without_overlaps
from studio.widgets.icons import has_icon
from tests.support.games import Game


def test_a_games_own_kinds_of_marker_are_told_apart_and_keep_their_symbols(qapp):
    markers = [Marker((0, 0), "", kind) for kind in ("Shark", "wreck site", "a.b", "tree")]
    symbols = MarkerSymbols()
    found = [symbols.of(marker) for marker in markers]
    assert (found[0].icon, found[3].icon) == ("shark", "pine-tree")
    assert len({symbol.colour for symbol in found[:3]}) == 3
    assert [symbols.of(marker) for marker in reversed(markers)] == found[::-1]


def test_kinds_of_agent_and_of_place_differ_in_icon_and_in_pattern(qapp):
    agents = [Marker((0, 0), "", f"class {n}", agent="Al") for n in range(8)]
    places = [Marker((0, 0), "", f"site {n}") for n in range(20)]
    legend = MarkerSymbols().legend([*agents, *places])
    assert len({each.icon for each in legend if has_icon(each.icon)}) == 28
    assert len({each.pattern for each in MarkerSymbols().legend([*agents, *places[:8]])}) == 16
    assert "fails" not in {each.colour for each in legend}


def test_the_legend_is_drawn_close_up_with_the_agents_first(user, host):
    markers = [
        Marker((0, 0), "", "anvil"),
        Marker((5, 1), "Al", "smith", agent="Al"),
        Marker((9, 9), "Bo", "porter", agent="Bo"),
    ]
    host(Game("facts: {Idle: true}", None, name="Al").crowd, markers=lambda: markers).attach().run(
        0.3
    )
    user.session.navigation.turn_to(Page.WORLD)
    canvas = user.window.panels.world.canvas
    user.wait(lambda: [each.name for each in canvas.legend] == ["porter", "smith", "anvil"])
    drawn = canvas.grab().toImage()
    canvas.legend = []
    assert canvas.grab().toImage() != drawn


def test_of_a_pile_of_icons_only_the_first_is_painted():
    points = [[9, 9], [11, 12], [19, 9], [9, 30], [25, 3]]
    assert without_overlaps(points, 10) == [[9, 9], [19, 9], [9, 30]]

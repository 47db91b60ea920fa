from goap.link import Marker
from studio.views.world.symbols import Symbols


def test_a_games_own_kinds_of_marker_are_told_apart_and_keep_their_looks(qapp):
    markers = [Marker((0, 0), "", kind) for kind in ("Shark", "wreck site", "a.b", "tree")]
    symbols = Symbols()
    looks = [symbols.of(marker) for marker in markers]
    assert (looks[0][0], looks[3][0]) == ("shark", "pine-tree")
    assert len({icon for icon, _ in looks}) == 4
    assert len({ink for _, ink in looks[:3]}) == 3
    assert [symbols.of(marker) for marker in reversed(markers)] == looks[::-1]

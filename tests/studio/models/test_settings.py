import json
import sys

import pytest

from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.model import GraphNode, NodeKind
from studio.models.graph_state import GraphViewState
from studio.models.settings import Preferences, SettingsStore, Theme, settings_folder


def store_in(folder):
    return SettingsStore(folder, lambda write: write())


@pytest.mark.skipif(sys.platform != "linux", reason="Linux's folders")
@pytest.mark.parametrize(("xdg", "parent"), [("", ".config"), ("{}/elsewhere", "elsewhere")])
def test_the_settings_are_where_the_first_release_put_them(tmp_path, monkeypatch, xdg, parent):
    monkeypatch.delenv("GOAP_STUDIO_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", xdg.format(tmp_path))
    assert settings_folder() == tmp_path / parent / "goap-studio"


def test_positions_written_by_the_first_release_are_read(tmp_path):
    (tmp_path / "positions").mkdir()
    (tmp_path / "positions/2ec6aa533cfa1bc3.json").write_text(
        '{"version": 1, "subject": "woodcutter",'
        ' "flow": [["action", "Sleep", null, false, 12.5, -40], ["gadget", 3]],'
        ' "columns, focus goal Rest": [["fact", "At", "Home", true, 1, 2]]}'
    )
    graph_state = GraphViewState(store_in(tmp_path), print)
    graph_state.reset("woodcutter")
    assert graph_state.stored(GraphFilter()).centres == {
        GraphNode(NodeKind.ACTION, "Sleep"): (12.5, -40)
    }
    focused = GraphFilter(columns=True, focus=GraphNode(NodeKind.GOAL, "Rest"))
    assert graph_state.stored(focused).centres == {GraphNode(NodeKind.FACT, "At", "Home"): (1, 2)}


def test_a_file_of_a_later_release_is_left_alone(tmp_path):
    (tmp_path / "settings.json").write_text(later := '{"version": 2, "theme": "light"}')
    preferences = Preferences(store_in(tmp_path))
    assert preferences.theme is Theme.SYSTEM
    preferences.theme = Theme.DARK
    assert (tmp_path / "settings.json").read_text() == later


def test_a_change_keeps_unknown_keys_and_what_another_window_wrote(tmp_path):
    (tmp_path / "settings.json").write_text('{"version": 1, "font": "big"}')
    first, second = Preferences(store_in(tmp_path)), Preferences(store_in(tmp_path))
    assert second.recent == []
    first.theme = Theme.DARK
    second.set_numbers("window", [1])
    stored = json.loads((tmp_path / "settings.json").read_text())
    assert stored == {"version": 1, "font": "big", "theme": "dark", "window": [1]}


@pytest.mark.parametrize(
    "text", ["", "[1", "7", '{"version": 1, "theme": 3, "recent": [[], 4, [5]], "window": ["x"]}']
)
def test_damaged_settings_count_as_none(tmp_path, text):
    (tmp_path / "settings.json").write_text(text)
    preferences = Preferences(store_in(tmp_path))
    assert (preferences.theme, preferences.recent, preferences.numbers("window")) == (
        Theme.SYSTEM,
        [],
        [],
    )

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.widgets.containers import ProportionalSplitter


def test_a_part_that_was_hidden_during_a_drag_returns_with_its_share(qtbot):
    parts = [QWidget(), QWidget(), QWidget()]
    splitter = ProportionalSplitter(
        "three", Qt.Orientation.Horizontal, dict(zip(parts, (1, 1, 2), strict=True))
    )
    qtbot.addWidget(splitter)
    parts[2].hide()
    splitter.resize(401, 50)
    splitter.show()
    splitter.moveSplitter(100, 1)
    assert splitter.sizes() == [100, 300, 0]

    parts[2].show()
    splitter.resize(402, 50)
    assert splitter.sizes() == pytest.approx([50, 150, 200], abs=1)

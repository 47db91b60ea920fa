import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.widgets.containers import ProportionalSplitter


def test_a_part_that_was_hidden_during_a_drag_returns_with_its_share(qtbot):
    parts = [QWidget(), QWidget(), QWidget()]
    divider = ProportionalSplitter(
        "three", Qt.Orientation.Horizontal, dict(zip(parts, (1, 1, 2), strict=True))
    )
    qtbot.addWidget(divider)
    parts[2].hide()
    divider.resize(401, 50)
    divider.show()
    divider.moveSplitter(100, 1)
    assert divider.sizes() == [100, 300, 0]

    parts[2].show()
    divider.resize(402, 50)
    assert divider.sizes() == pytest.approx([50, 150, 200], abs=1)

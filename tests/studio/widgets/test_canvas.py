import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

from studio.widgets.canvas import ZOOM_STEP, Canvas

AT = QPointF(60, 40)
NO_KEY, CTRL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def canvas(qtbot):
    qtbot.addWidget(canvas := Canvas("Test"))
    canvas.show()
    return canvas


def scroll(canvas, pixels, phase, keys):
    event = QWheelEvent(AT, AT, pixels, QPoint(0, 120), Qt.MouseButton.NoButton, keys, phase, False)
    QApplication.sendEvent(canvas.viewport(), event)


def test_two_fingers_pan(canvas):
    before = canvas.visible_rect()
    scroll(canvas, QPoint(-30, 20), Qt.ScrollPhase.ScrollUpdate, NO_KEY)
    assert canvas.visible_rect() == before.translated(30, -20)


@pytest.mark.parametrize(
    ("phase", "keys"), [(Qt.ScrollPhase.NoScrollPhase, NO_KEY), (Qt.ScrollPhase.ScrollUpdate, CTRL)]
)
def test_a_wheel_zooms_and_so_do_two_fingers_with_ctrl(canvas, phase, keys):
    scroll(canvas, QPoint(), phase, keys)
    assert canvas.zoom == ZOOM_STEP


def test_a_pinch_zooms_around_the_fingers(canvas):
    under, kind = canvas.mapToScene(AT.toPoint()), Qt.NativeGestureType.ZoomNativeGesture
    device = QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(
        canvas.viewport(), QNativeGestureEvent(kind, device, 2, AT, AT, AT, 0.5, QPointF())
    )
    assert canvas.zoom == 1.5
    assert (canvas.mapToScene(AT.toPoint()) - under).manhattanLength() < 3

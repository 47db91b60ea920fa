"""The base class of the drawings that can be panned and zoomed."""

from collections.abc import Hashable
from typing import Final

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QInputDevice,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QGraphicsItem, QGraphicsScene, QGraphicsView

from studio import theme

READABLE_ZOOM: Final = 0.72
"""The smallest zoom at which names can be read."""
ZOOM_STEP: Final = 1.25

_MIN_ZOOM, _MAX_FIT_ZOOM, _MAX_ZOOM = 0.005, 1.1, 4.0
_COMFORTABLE_ZOOM: Final = 0.9
_FIT_TOLERANCE: Final = 0.9
"""To fit the whole drawing, the zoom may fall to this fraction of the readable zoom."""
_BORDER: Final = 18
_SCENE_RECT: Final = QRectF(-1e6, -1e6, 2e6, 2e6)
_WHEEL_NOTCH: Final = 120


class Canvas(QGraphicsView):
    """A graphics view that pans, zooms, frames its drawing and reports clicks on items."""

    picked = Signal(object)
    """Emitted with the key of the clicked item, or None for the background."""
    moved = Signal()
    """Emitted when the visible area or the zoom changes."""

    def __init__(self, name: str, readable_zoom: float = READABLE_ZOOM) -> None:
        super().__init__()
        self._readable_zoom = readable_zoom
        self.setAccessibleName(name)
        self.setScene(QGraphicsScene(self))
        self.setSceneRect(_SCENE_RECT)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setBackgroundBrush(theme.colour("background"))
        self.keys: dict[QGraphicsItem, Hashable] = {}
        """Each top-level item, with the key that `picked` reports for it."""
        self._focus: QRectF | None = None
        """The area to keep in view on a resize. None once the user has panned or zoomed."""
        self._core: QRectF | None = None
        self._pressed_at = QPoint()

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    @property
    def is_auto_framing(self) -> bool:
        """Whether the canvas still chooses what to show, as the user has not panned or zoomed."""
        return self._focus is not None

    def bounds(self) -> QRectF:
        """Return the rectangle around the whole drawing, in scene coordinates."""
        return self.scene().itemsBoundingRect()

    def visible_rect(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def usable_size(self) -> tuple[float, float]:
        """Return the size in pixels that a framed drawing may fill."""
        size = self.viewport().size()
        return max(size.width() - 2 * _BORDER, 1), max(size.height() - 2 * _BORDER, 1)

    def key_at(self, at: QPoint) -> Hashable:
        keys = (self.keys.get(item) for item in self.items(at))
        return next((key for key in keys if key is not None), None)

    def clear(self) -> None:
        for item in self.keys:
            self.scene().removeItem(item)
        self.keys = {}
        self.setBackgroundBrush(theme.colour("background"))

    def add(self, item: QGraphicsItem, key: Hashable = None) -> None:
        self.keys[item] = key
        self.scene().addItem(item)

    def fit(self) -> None:
        """Zoom to show the whole drawing, even if its text becomes too small to read."""
        bounds = self.bounds()
        self._focus = None
        self._set_view(bounds.center(), self._zoom_to_fit(bounds))

    def auto_frame(self, focus: QRectF, core: QRectF | None = None) -> None:
        """Show the whole drawing if it stays readable, or else as much as fits around `focus`.

        If even `focus` does not fit, show the part around `core`, or else its top left corner.
        """
        self._focus, self._core = focus, core
        bounds, zoom = self.bounds(), self._framing_zoom(focus)
        width, height = (side / zoom for side in self.usable_size())
        middle = focus.topLeft() if core is None else core.center()
        x = _centre(width, bounds.left(), bounds.right(), focus.left(), focus.right(), middle.x())
        y = _centre(height, bounds.top(), bounds.bottom(), focus.top(), focus.bottom(), middle.y())
        self._set_view(QPointF(x, y), zoom)

    def reveal(self, focus: QRectF) -> None:
        """Scroll `focus` into view, and keep any zoom that the user chose."""
        if self._focus is not None:
            self.auto_frame(focus)
        else:
            self.ensureVisible(focus, _BORDER, _BORDER)

    def zoom_by(self, factor: float, anchor: QPoint | None = None) -> None:
        """Multiply the zoom by `factor`, around the pixel `anchor` or else the view's centre."""
        anchor = self.viewport().rect().center() if anchor is None else anchor
        zoom = min(max(self.zoom * factor, _MIN_ZOOM), _MAX_ZOOM)
        offset = QPointF(self.viewport().rect().center() - anchor) / zoom
        self._focus = None
        self._set_view(self.mapToScene(anchor) + offset, zoom)

    def stop_auto_framing(self) -> None:
        self._focus = None

    def pan_to(self, centre: QPointF) -> None:
        self._focus = None
        self._set_view(centre, self.zoom)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom with a wheel, or with Ctrl. Pan with two fingers on a trackpad, or sideways."""
        turn = event.angleDelta()
        is_trackpad = (
            event.phase() is not Qt.ScrollPhase.NoScrollPhase
            or event.deviceType() is QInputDevice.DeviceType.TouchPad
        )
        has_ctrl = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if has_ctrl or not (is_trackpad or turn.x()):
            self.zoom_by(ZOOM_STEP ** (turn.y() / _WHEEL_NOTCH), event.position().toPoint())
        elif not (
            pixels := turn / 2 if event.pixelDelta().isNull() else event.pixelDelta()
        ).isNull():
            self._focus = None
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - pixels.x())
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() - pixels.y())

    def viewportEvent(self, event: QEvent) -> bool:
        """Zoom on a pinch."""
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() is pinch:
            self.zoom_by(1 + event.value(), event.position().toPoint())
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and self._is_drag(event):
            self._focus = None
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() is Qt.MouseButton.LeftButton and not self._is_drag(event):
            self.picked.emit(self.key_at(event.position().toPoint()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._focus is not None:
            self.auto_frame(self._focus, self._core)
        self.moved.emit()

    def _is_drag(self, event: QMouseEvent) -> bool:
        moved = event.position().toPoint() - self._pressed_at
        return moved.manhattanLength() >= QApplication.startDragDistance()

    def _framing_zoom(self, focus: QRectF) -> float:
        bounds = self.bounds()
        zoom = self._zoom_to_fit(bounds)
        if zoom >= self._readable_zoom * _FIT_TOLERANCE:
            return zoom
        full_height = self._zoom_to_fit(QRectF(0, 0, 1, bounds.height()))
        zoom = min(self._zoom_to_fit(focus), _COMFORTABLE_ZOOM)
        if full_height >= self._readable_zoom:
            zoom = min(zoom, full_height)
        return max(zoom, self._readable_zoom)

    def _zoom_to_fit(self, bounds: QRectF, most: float = _MAX_FIT_ZOOM) -> float:
        width, height = self.usable_size()
        exact = min(width / max(bounds.width(), 1), height / max(bounds.height(), 1))
        return min(max(exact, _MIN_ZOOM), most)

    def _set_view(self, centre: QPointF, zoom: float) -> None:
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.centerOn(centre)
        self.moved.emit()


def _centre(size: float, start: float, end: float, low: float, high: float, core: float) -> float:
    """Return where to centre a view of `size` on one axis of a drawing from `start` to `end`.

    The view shows the focus from `low` to `high`, or else the part of it that is nearest to `core`.
    """
    if end - start <= size:
        return (start + end) / 2
    wanted = (low + high) / 2
    if high - low > size:
        wanted = min(max(core, low + size / 2), high - size / 2)
    return min(max(wanted, start + size / 2), end - size / 2)

"""A drawing that pans, zooms and fits, and whose parts can be clicked."""

from collections.abc import Hashable
from typing import Final

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsItem, QGraphicsScene, QGraphicsView

from studio import theme

READABLE_ZOOM: Final = 0.72
"""The least zoom at which names can be read."""
ZOOM_STEP: Final = 1.25

_LEAST_ZOOM, _MOST_FITTED_ZOOM, _MOST_ZOOM = 0.005, 1.1, 4.0
_EASY_ZOOM: Final = 0.9
_SQUEEZE: Final = 0.9
"""To show everything, it may go this far below its least zoom."""
_BORDER: Final = 18
_WORLD: Final = QRectF(-1e6, -1e6, 2e6, 2e6)
_WHEEL_NOTCH: Final = 120


class Canvas(QGraphicsView):
    picked = Signal(object)
    """The key of the item that was clicked; None for the background."""
    moved = Signal()
    """It shows another part of the drawing, or at another zoom."""

    def __init__(self, name: str, least_zoom: float = READABLE_ZOOM) -> None:
        """Below `least_zoom` its text is hard to read."""
        super().__init__()
        self._least_zoom = least_zoom
        self.setAccessibleName(name)
        self.setScene(QGraphicsScene(self))
        self.setSceneRect(_WORLD)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setBackgroundBrush(theme.colour("background"))
        self.keys: dict[QGraphicsItem, Hashable] = {}
        """Every top-level item, with what a click on it means."""
        self._focus: QRectF | None = None
        """What to keep in view when the size changes; None once the user has taken over."""
        self._core: QRectF | None = None
        self._pressed_at = QPoint()

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    @property
    def is_auto_framing(self) -> bool:
        """It frames the drawing by itself, as the user has not panned or zoomed."""
        return self._focus is not None

    def bounds(self) -> QRectF:
        """Of the whole drawing."""
        return self.scene().itemsBoundingRect()

    def visible_rect(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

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
        """Show everything, however small that makes it."""
        bounds = self.bounds()
        self._focus = None
        self._look(bounds.center(), self._zoom_for(bounds))

    def auto_frame(self, focus: QRectF, core: QRectF | None = None) -> None:
        """Show everything if it can be read so, and otherwise as much as fits around `focus`.

        Of a focus that is too large, the part around `core` is shown, or else its top left.
        """
        self._focus, self._core = focus, core
        core = QRectF(focus.topLeft(), focus.topLeft()) if core is None else core
        bounds = self.bounds()
        zoom = self._zoom_for(bounds)
        if zoom < self._least_zoom * _SQUEEZE:
            full_height = self._zoom_for(QRectF(0, 0, 1, bounds.height()))
            easiest = _EASY_ZOOM if full_height < self._least_zoom else min(full_height, _EASY_ZOOM)
            zoom = max(min(self._zoom_for(focus), easiest), self._least_zoom)
        width, height = (side / zoom for side in self._room())
        x = _centre(
            width, (bounds.left(), bounds.right()), (focus.left(), focus.right()), core.center().x()
        )
        y = _centre(
            height,
            (bounds.top(), bounds.bottom()),
            (focus.top(), focus.bottom()),
            core.center().y(),
        )
        self._look(QPointF(x, y), zoom)

    def reveal(self, focus: QRectF) -> None:
        """Bring `focus` into view, keeping any zoom that the user chose."""
        if self._focus is not None:
            self.auto_frame(focus)
        else:
            self.ensureVisible(focus, _BORDER, _BORDER)

    def zoom_by(self, factor: float, anchor: QPoint | None = None) -> None:
        """Zoom, while the point under `anchor`, or else the middle, stays where it is."""
        anchor = self.viewport().rect().center() if anchor is None else anchor
        zoom = min(max(self.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM)
        offset = QPointF(self.viewport().rect().center() - anchor) / zoom
        self._focus = None
        self._look(self.mapToScene(anchor) + offset, zoom)

    def stop_auto_framing(self) -> None:
        """Stop framing the drawing by itself."""
        self._focus = None

    def pan_to(self, centre: QPointF) -> None:
        self._focus = None
        self._look(centre, self.zoom)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / _WHEEL_NOTCH
        self.zoom_by(ZOOM_STEP**notches, event.position().toPoint())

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

    def _room(self) -> tuple[float, float]:
        size = self.viewport().size()
        return max(size.width() - 2 * _BORDER, 1), max(size.height() - 2 * _BORDER, 1)

    def _zoom_for(self, bounds: QRectF) -> float:
        width, height = self._room()
        exact = min(width / max(bounds.width(), 1), height / max(bounds.height(), 1))
        return min(max(exact, _LEAST_ZOOM), _MOST_FITTED_ZOOM)

    def _look(self, centre: QPointF, zoom: float) -> None:
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.centerOn(centre)
        self.moved.emit()


def _centre(
    room: float, whole: tuple[float, float], focus: tuple[float, float], core: float
) -> float:
    """Along one axis: on the focus, or near its core if it is too long, and wasting no room."""
    if whole[1] - whole[0] <= room:
        return sum(whole) / 2
    wanted = sum(focus) / 2
    if focus[1] - focus[0] > room:
        wanted = min(max(core, focus[0] + room / 2), focus[1] - room / 2)
    return min(max(wanted, whole[0] + room / 2), whole[1] - room / 2)

"""The whole search as one picture. Nodes are dots while they are few, and then binned in pixels."""

from typing import Final

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from studio import theme
from studio.models.debugger.stats import TreeLayout
from studio.models.debugger.tree import IntArray, NodeStatus, SearchTree, TreeStep
from studio.widgets.plot import round_ticks
from studio.widgets.text import text_width

# MERGED: Counts a search's nodes into pixels, and colours each by what its nodes are at a step.


class PixelBins:
    """A step costs as much as the nodes that were made or taken since the last one drawn."""

    def __init__(self, shape: TreeLayout, tree: SearchTree, room: tuple[int, int]) -> None:
        self.shape, self.room = shape, room
        self._tree = tree
        columns = len(shape.counts)
        self._width, self._height = min(columns, room[0]), min(int(shape.counts.max()), room[1])
        self._height = max(self._height, min(room[1] // 4, 100))
        across = (shape.depth * np.float32(self._width / columns)).astype(np.int32)
        down = np.minimum((shape.height * self._height).astype(np.int32), self._height - 1)
        self._cell = down * self._width + np.minimum(across, self._width - 1)
        self._cell_taken = self._cell[tree.order]
        self._all = self._count(self._cell)
        self._filled = np.flatnonzero(self._all)
        self._shown = self._spread()
        self._number = 0
        self._made = self._count(self._cell[:1])
        self._taken = self._count(self._cell[:0])

    def picture(self, step: TreeStep) -> NDArray[np.uint8]:
        """Rows of RGB pixels."""
        tree, cell = self._tree, self._cell
        low, high = sorted((self._number, step.number))
        sign, self._number = (1 if step.number > low else -1), step.number
        self._made += sign * self._count(cell[tree.sizes[low] : tree.sizes[high]])
        self._taken += sign * self._count(self._cell_taken[low:high])
        dead = self._count(cell[tree.dead_ends[: np.searchsorted(tree.dead_ends, step.size)]])
        replaced = self._count(cell[tree.replaced[tree.replaced_at <= step.number]])
        pruned = self._count(cell[tree.pruned[tree.removed_at[tree.pruned] <= step.number]])
        shares = {
            "rule": self._all - self._made,
            "edge": self._taken,
            "selection": self._made - self._taken - dead - replaced - pruned,
            "fails": dead,
            "goal": replaced,
            "uses_up": pruned,
        }
        # A few open nodes among many closed ones should still show.
        weights = np.sqrt(
            np.stack([share[self._filled] for share in shares.values()], 1), dtype="f"
        )
        colours = np.array([_rgb(ink) for ink in shares], np.float32)
        mixed = np.rint(weights @ colours / weights.sum(axis=1, keepdims=True))
        return np.vstack((mixed, _rgb("background"))).astype(np.uint8)[self._shown]

    def _spread(self) -> IntArray:
        """The filled cell that each pixel shows, or -1. Gaps in a column would shimmer."""
        own = np.full((self._height, self._width), -1)
        own.flat[self._filled] = np.arange(len(self._filled))
        more_below = np.maximum.accumulate(own[::-1])[::-1] >= 0
        return np.where(more_below, np.maximum.accumulate(own), -1)

    def _count(self, cells: IntArray) -> IntArray:
        return np.bincount(cells, minlength=self._width * self._height)


def _rgb(ink: str) -> tuple[int, int, int]:
    colour = theme.colour(ink)
    return colour.red(), colour.green(), colour.blue()


_INKS: Final = {
    NodeStatus.OPEN: "selection",
    NodeStatus.CLOSED: "edge",
    NodeStatus.CUT: "fails",
    NodeStatus.DEAD_END: "fails",
    NodeStatus.REPLACED: "goal",
    NodeStatus.PRUNED: "uses_up",
    NodeStatus.CURRENT: "plan",
}
_LEGEND: Final = {
    "open": "selection",
    "closed": "edge",
    "dead end, or cut": "fails",
    "replaced": "goal",
    NodeStatus.PRUNED: "uses_up",
    "yet to come": "line",
    "the path; dashed, the plan": "plan",
}
_MOST_DOTS: Final = 600
_MOST_ON_A_PATH: Final = 2000
_AXIS_HEIGHT: Final = 24
_AXIS_NAME_WIDTH: Final = 40


class TreeOverview(QWidget):
    picked = Signal(object)
    zoom_requested = Signal()
    """The user wants to look closer."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The whole search")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._shown: tuple[TreeLayout, TreeStep, int] | None = None
        self._bins: PixelBins | None = None

    def show_step(self, shape: TreeLayout, step: TreeStep, node: int) -> None:
        self._shown = shape, step, node
        self.update()

    def clear(self) -> None:
        self._shown = self._bins = None
        self.update()

    def point_of(self, node: int) -> QPointF:
        return self._points(np.array([node]))[0]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            if self._shown is None:
                return
            shape, step, node = self._shown
            self._paint_axis(painter, "moves" if step.tree.trace.guided else "depth", shape)
            self._paint_legend(painter, step)
            if len(shape.depth) <= _MOST_DOTS:
                self._paint_dots(painter, shape, step)
            else:
                self._paint_bins(painter, shape, step)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if step.tree.plan:
                self._paint_path(painter, step, next(reversed(step.tree.plan)), "plan", dashed=True)
            self._paint_path(painter, step, step.node, "plan", dashed=False)
            if node != step.node:
                self._paint_path(painter, step, node, "text", dashed=False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._shown is not None and event.button() is Qt.MouseButton.LeftButton:
            shape, area, at = self._shown[0], self._area(), event.position()
            depth = int((at.x() - area.left()) / area.width() * len(shape.counts))
            self.picked.emit(shape.nearest(depth, (at.y() - area.top()) / area.height()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom_requested.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.angleDelta().y() > 0:
            self.zoom_requested.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entering = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        self.zoom_requested.emit() if entering else super().keyPressEvent(event)

    def _area(self) -> QRectF:
        left = theme.MARGIN + _AXIS_NAME_WIDTH
        return QRectF(self.rect()).adjusted(
            left, _AXIS_HEIGHT + 8, -theme.MARGIN, -_AXIS_HEIGHT - 4
        )

    def _points(self, nodes: IntArray) -> list[QPointF]:
        assert self._shown is not None
        shape, area = self._shown[0], self._area()
        across = area.left() + (shape.depth[nodes] + 0.5) * area.width() / len(shape.counts)
        down: NDArray[np.float32] = area.top() + shape.height[nodes] * area.height()
        return [*map(QPointF, across.tolist(), down.tolist())]

    def _paint_axis(self, painter: QPainter, name: str, shape: TreeLayout) -> None:
        area, columns = self._area(), len(shape.counts)
        painter.setFont(theme.font(theme.SMALL))
        painter.setPen(theme.colour("dim"))
        line = QRectF(theme.MARGIN, area.bottom() + 4, _AXIS_NAME_WIDTH, _AXIS_HEIGHT)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, name)
        for depth in round_ticks(0, columns - 1, max_count=14, min_step=1):
            x = area.left() + (depth + 0.5) * area.width() / columns
            box = QRectF(x - 40, line.top(), 80, _AXIS_HEIGHT)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"{depth:,.0f}")

    def _paint_legend(self, painter: QPainter, step: TreeStep) -> None:
        line = QRectF(theme.MARGIN, 0, self.width(), _AXIS_HEIGHT)
        for name, ink in _LEGEND.items():
            if name == NodeStatus.PRUNED and step.tree.trace.beam is None:
                continue
            if line.left() + text_width(f"●  {name}", theme.font(theme.SMALL)) > self.width():
                break
            for text, colour, gap in (("●", ink, 5), (name, "dim", 16)):
                painter.setPen(theme.colour(colour))
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, text)
                line.moveLeft(line.left() + text_width(text, theme.font(theme.SMALL)) + gap)

    def _paint_dots(self, painter: QPainter, shape: TreeLayout, step: TreeStep) -> None:
        points, parents = self._points(np.arange(len(shape.depth))), step.tree.parent.tolist()
        lines = [QLineF(points[parents[n]], points[n]) for n in range(1, len(points))]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for ink, some in (("rule", lines[step.size - 1 :]), ("edge", lines[: step.size - 1])):
            painter.setPen(theme.pen(ink, 0))
            painter.drawLines(some)
        size = min(max(self._area().height() / int(shape.counts.max()) - 1, 3), 11)
        for node, point in enumerate(points):
            painter.setPen(
                theme.pen(_INKS[step.status(node)] if node < step.size else "line", size)
            )
            painter.drawPoint(point)

    def _paint_bins(self, painter: QPainter, shape: TreeLayout, step: TreeStep) -> None:
        area = self._area()
        room = max(int(area.width()), 1), max(int(area.height()), 1)
        if self._bins is None or (self._bins.shape, self._bins.room) != (shape, room):
            self._bins = PixelBins(shape, step.tree, room)
        pixels = self._bins.picture(step)
        height, width, _ = pixels.shape
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        painter.drawImage(area, image.convertToFormat(QImage.Format.Format_RGB32))
        if (pitch := area.width() / width) >= 8:
            for column in range(width + 1):
                gap = QRectF(area.left() + (column - 0.06) * pitch, area.top(), 0.12 * pitch, 0)
                gap.setHeight(area.height() + 1)
                painter.fillRect(gap, theme.colour("background"))

    def _paint_path(
        self, painter: QPainter, step: TreeStep, node: int, ink: str, *, dashed: bool
    ) -> None:
        path = step.tree.path(node)
        points = self._points(np.array([*path[:: 1 + len(path) // _MOST_ON_A_PATH], node]))
        painter.setPen(theme.pen(ink, 1.4 if dashed else 2.4, dashed=dashed))
        painter.drawLines([*map(QLineF, points, points[1:])])
        if not dashed:
            painter.setPen(theme.pen("background", 2))
            painter.setBrush(theme.colour(ink))
            painter.drawEllipse(points[-1], 6, 6)

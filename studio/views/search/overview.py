"""The picture of a whole search tree."""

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

_STATUS_COLOURS: Final = {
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
    "dead end or too deep": "fails",
    "replaced": "goal",
    NodeStatus.PRUNED: "uses_up",
    "not created yet": "line",
    "path (dashed: the plan)": "plan",
}
_MAX_DOTS: Final = 600
_MAX_PATH_POINTS: Final = 2000
_AXIS_HEIGHT: Final = 24
_AXIS_NAME_WIDTH: Final = 40


class TreeOverview(QWidget):
    """Draws every node of a run, coloured by status: as dots if few, or else binned into pixels."""

    picked = Signal(object)
    """Emitted with the node that is nearest to a click."""
    zoom_requested = Signal()
    """Emitted when the user asks for the close-up view, by double click, wheel or Enter."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The whole search")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._shown: tuple[TreeLayout, TreeStep, int] | None = None
        self._bins: PixelBins | None = None

    def show_step(self, layout: TreeLayout, step: TreeStep, node: int) -> None:
        self._shown = layout, step, node
        self.update()

    def clear(self) -> None:
        self._shown = self._bins = None
        self.update()

    def point_of(self, node: int) -> QPointF:
        """Return the pixel at which `node` is drawn."""
        return self._points(np.array([node]))[0]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            if self._shown is None:
                return
            layout, step, node = self._shown
            self._paint_axis(painter, "moves" if step.tree.trace.guided else "depth", layout)
            self._paint_legend(painter, step)
            if len(layout.depth) <= _MAX_DOTS:
                self._paint_dots(painter, layout, step)
            else:
                self._paint_bins(painter, layout, step)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if step.tree.plan:
                self._paint_path(painter, step, next(reversed(step.tree.plan)), "plan", dashed=True)
            self._paint_path(painter, step, step.node, "plan", dashed=False)
            if node != step.node:
                self._paint_path(painter, step, node, "text", dashed=False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._shown is not None and event.button() is Qt.MouseButton.LeftButton:
            layout, area, at = self._shown[0], self._area(), event.position()
            depth = int((at.x() - area.left()) / area.width() * len(layout.counts))
            self.picked.emit(layout.nearest(depth, (at.y() - area.top()) / area.height()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom_requested.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.angleDelta().y() > 0:
            self.zoom_requested.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.zoom_requested.emit()
        else:
            super().keyPressEvent(event)

    def _area(self) -> QRectF:
        left = theme.MARGIN + _AXIS_NAME_WIDTH
        top, bottom = _AXIS_HEIGHT + 8, _AXIS_HEIGHT + 4
        return QRectF(self.rect()).adjusted(left, top, -theme.MARGIN, -bottom)

    def _points(self, nodes: IntArray) -> list[QPointF]:
        assert self._shown is not None
        layout, area = self._shown[0], self._area()
        x = area.left() + (layout.depth[nodes] + 0.5) * area.width() / len(layout.counts)
        y: NDArray[np.float32] = area.top() + layout.height[nodes] * area.height()
        return [*map(QPointF, x.tolist(), y.tolist())]

    def _paint_axis(self, painter: QPainter, name: str, layout: TreeLayout) -> None:
        area, columns = self._area(), len(layout.counts)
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
        for name, colour in _LEGEND.items():
            if name == NodeStatus.PRUNED and step.tree.trace.beam is None:
                continue
            if line.left() + text_width(f"●  {name}", theme.font(theme.SMALL)) > self.width():
                break
            for text, pen, gap in (("●", colour, 5), (name, "dim", 16)):
                painter.setPen(theme.colour(pen))
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, text)
                line.moveLeft(line.left() + text_width(text, theme.font(theme.SMALL)) + gap)

    def _paint_dots(self, painter: QPainter, layout: TreeLayout, step: TreeStep) -> None:
        points, parents = self._points(np.arange(len(layout.depth))), step.tree.parent.tolist()
        lines = [QLineF(points[parents[n]], points[n]) for n in range(1, len(points))]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, branches in (
            ("rule", lines[step.size - 1 :]),
            ("edge", lines[: step.size - 1]),
        ):
            painter.setPen(theme.pen(colour, 0))
            painter.drawLines(branches)
        size = min(max(self._area().height() / int(layout.counts.max()) - 1, 3), 11)
        for node, point in enumerate(points):
            colour = _STATUS_COLOURS[step.status(node)] if node < step.size else "line"
            painter.setPen(theme.pen(colour, size))
            painter.drawPoint(point)

    def _paint_bins(self, painter: QPainter, layout: TreeLayout, step: TreeStep) -> None:
        area = self._area()
        size = max(int(area.width()), 1), max(int(area.height()), 1)
        if self._bins is None or (self._bins.layout, self._bins.size) != (layout, size):
            self._bins = PixelBins(layout, step.tree, size)
        pixels = self._bins.picture(step)
        height, width, _ = pixels.shape
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        painter.drawImage(area, image.convertToFormat(QImage.Format.Format_RGB32))
        if (column_width := area.width() / width) >= 8:
            for column in range(width + 1):
                left = area.left() + (column - 0.06) * column_width
                gap = QRectF(left, area.top(), 0.12 * column_width, area.height() + 1)
                painter.fillRect(gap, theme.colour("background"))

    def _paint_path(
        self, painter: QPainter, step: TreeStep, node: int, colour: str, *, dashed: bool
    ) -> None:
        path = step.tree.path(node)
        points = self._points(np.array([*path[:: 1 + len(path) // _MAX_PATH_POINTS], node]))
        painter.setPen(theme.pen(colour, 1.4 if dashed else 2.4, dashed=dashed))
        painter.drawLines([*map(QLineF, points, points[1:])])
        if not dashed:
            painter.setPen(theme.pen("background", 2))
            painter.setBrush(theme.colour(colour))
            painter.drawEllipse(points[-1], 6, 6)


class PixelBins:
    """Counts the nodes of a large tree in each pixel, and mixes their colours.

    Counts are updated from the last step drawn, so a small move of the cursor is cheap.
    """

    def __init__(self, layout: TreeLayout, tree: SearchTree, size: tuple[int, int]) -> None:
        self.layout, self.size = layout, size
        self._tree = tree
        columns = len(layout.counts)
        self._width, self._height = min(columns, size[0]), min(int(layout.counts.max()), size[1])
        self._height = max(self._height, min(size[1] // 4, 100))
        x = (layout.depth * np.float32(self._width / columns)).astype(np.int32)
        y = np.minimum((layout.height * self._height).astype(np.int32), self._height - 1)
        self._cell = y * self._width + np.minimum(x, self._width - 1)
        self._expanded_cells = self._cell[tree.order]
        self._all = self._count(self._cell)
        self._filled = np.flatnonzero(self._all)
        self._shown = self._fill_gaps()
        self._number = 0
        self._created = self._count(self._cell[:1])
        self._expanded = self._count(self._cell[:0])

    def picture(self, step: TreeStep) -> NDArray[np.uint8]:
        """Return the tree at `step` as rows of RGB pixels."""
        tree, cell = self._tree, self._cell
        low, high = sorted((self._number, step.number))
        sign, self._number = (1 if step.number > low else -1), step.number
        self._created += sign * self._count(cell[tree.sizes[low] : tree.sizes[high]])
        self._expanded += sign * self._count(self._expanded_cells[low:high])
        dead = self._count(cell[tree.dead_ends[: np.searchsorted(tree.dead_ends, step.size)]])
        replaced = self._count(cell[tree.replaced[tree.replaced_at <= step.number]])
        pruned = self._count(cell[tree.pruned[tree.removed_at[tree.pruned] <= step.number]])
        shares = {
            "rule": self._all - self._created,
            "edge": self._expanded,
            "selection": self._created - self._expanded - dead - replaced - pruned,
            "fails": dead,
            "goal": replaced,
            "uses_up": pruned,
        }
        counts = np.stack([share[self._filled] for share in shares.values()], 1)
        weights = np.sqrt(counts, dtype="f")  # So that a few open nodes show among many closed.
        colours = np.array([_rgb(colour) for colour in shares], np.float32)
        mixed = np.rint(weights @ colours / weights.sum(axis=1, keepdims=True))
        return np.vstack((mixed, _rgb("background"))).astype(np.uint8)[self._shown]

    def _fill_gaps(self) -> IntArray:
        """Return the index of the filled cell that each pixel shows, or -1 for background.

        An empty pixel inside a column shows the cell above it, as gaps would shimmer.
        """
        cells = np.full((self._height, self._width), -1)
        cells.flat[self._filled] = np.arange(len(self._filled))
        more_below = np.maximum.accumulate(cells[::-1])[::-1] >= 0
        return np.where(more_below, np.maximum.accumulate(cells), -1)

    def _count(self, cells: IntArray) -> IntArray:
        return np.bincount(cells, minlength=self._width * self._height)


def _rgb(name: str) -> tuple[int, int, int]:
    colour = theme.colour(name)
    return colour.red(), colour.green(), colour.blue()

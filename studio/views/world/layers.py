"""Paints the layers of a game's map: the heat map, trails, failures and flags."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from goap.model.targets import Point
from studio import theme
from studio.models.map_layers import HeatMap, PlacedFailure
from studio.views.world.symbols import RADIUS, Points, without_overlaps
from studio.widgets.icons import icon
from studio.widgets.text import text_width

ToPixels: TypeAlias = Callable[[Points], Points]

_TRAIL_ALPHAS: Final = 0.3, 0.5, 0.7, 0.95
"""From a trail's oldest part to its newest."""
_CLUSTER_PIXELS, _BADGE_HEIGHT, _FLAG_SIZE = 36, 15, 14


class FailureBadge(NamedTuple):
    """The failures near one place, the latest first, and the pixels of their badge."""

    box: QRectF
    failures: list[PlacedFailure]


def paint_heat(painter: QPainter, heat: HeatMap, to_pixels: ToPixels) -> None:
    """Paint time spent on a logarithmic scale, so that paths show beside places of work."""
    blurred = heat.seconds  # Or the marker of a place would hide the time spent there.
    for axis in (0, 1):
        blurred = 2 * blurred + np.roll(blurred, 1, axis) + np.roll(blurred, -1, axis)
    level = np.log1p(blurred * 60 / blurred.max()) / np.log1p(60)
    ramp = np.array([QColor(code).getRgb() for code in theme.colours().ramp])
    stops = np.linspace(0, 1, len(ramp))
    channels = [np.interp(level, stops, ramp[:, at]) for at in range(3)]
    data = np.dstack([*channels, 230 * level**0.4]).astype(np.uint8).tobytes()
    height, width = level.shape
    (left, top), (right, bottom) = to_pixels(np.array([heat.low, heat.high]))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setTransform(
        QTransform((right - left) / width, 0, 0, (bottom - top) / height, left, top)
    )
    painter.drawImage(0, 0, QImage(data, width, height, QImage.Format.Format_RGBA8888))
    painter.restore()


def paint_trails(
    painter: QPainter,
    trails: Mapping[str, Sequence[Point]],
    followed: str | None,
    to_pixels: ToPixels,
) -> None:
    """Paint a line through each agent's recent positions, which fades towards the past."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for agent, positions in trails.items():
        points = [QPointF(*at) for at in to_pixels(np.array(positions).reshape(-1, 2)).tolist()]
        step = len(points) // len(_TRAIL_ALPHAS) + 1
        colour, width = ("selection", 2.5) if agent == followed else ("edge", 1.0)
        for part, alpha in enumerate(_TRAIL_ALPHAS):
            painter.setPen(theme.pen(colour, width, alpha=alpha))
            painter.drawPolyline(points[part * step : (part + 1) * step + 1])


def failure_badges(failures: Sequence[PlacedFailure], to_pixels: ToPixels) -> list[FailureBadge]:
    """Group failures by place. A badge is left of its place, so that it hides no marker there."""
    pixels = to_pixels(np.array([each.position for each in failures]).reshape(-1, 2))
    cells = defaultdict(list)
    for at, cell in enumerate((pixels // _CLUSTER_PIXELS).tolist()):
        cells[tuple(cell)].append(at)
    badges: list[FailureBadge] = []
    for members in sorted(cells.values(), key=len, reverse=True):
        x, y = np.median(pixels[members], axis=0)
        width = text_width(f"✗ {len(members)}", theme.font(theme.SMALL)) + 10
        box = QRectF(x - RADIUS - width, y - _BADGE_HEIGHT / 2, width, _BADGE_HEIGHT)
        if (badge := next((b for b in badges if b.box.intersects(box)), None)) is None:
            badges.append(badge := FailureBadge(box, []))
        badge.failures.extend(failures[at] for at in members)
        badge.failures.sort(key=lambda each: -each.event.t)
    return badges


def paint_failures(painter: QPainter, badges: Sequence[FailureBadge]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(theme.font(theme.SMALL))
    painter.setBrush(theme.colour("fails_fill"))
    painter.setPen(theme.pen("fails"))
    for box, failures in badges:
        painter.drawRoundedRect(box, 4, 4)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"✗ {len(failures)}")


def paint_flags(painter: QPainter, centres: Points, offset: float) -> None:
    """Paint a warning sign `offset` pixels above and to the left of each centre."""
    sign = icon("alert", "fails").pixmap(_FLAG_SIZE)
    corners = (centres - offset - _FLAG_SIZE / 2).round().astype(int)
    for x, y in without_overlaps(corners.tolist(), _FLAG_SIZE / 2):
        painter.drawPixmap(x, y, sign)

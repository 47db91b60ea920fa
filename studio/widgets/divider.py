"""Shares a width or a height among parts that come and go."""

from collections.abc import Mapping, Sequence
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

_FINE: Final = 100
"""Qt reads sizes as shares only if none is below its widget's minimum."""


class Divider(QSplitter):
    """A drag changes only the shares of the parts in sight, so that the others keep theirs."""

    def __init__(
        self, name: str, orientation: Qt.Orientation, shares: Mapping[QWidget, int]
    ) -> None:
        super().__init__(orientation, childrenCollapsible=False, handleWidth=1)
        self.setObjectName(name)
        for widget in shares:
            self.addWidget(widget)
        self.share_out([share * _FINE for share in shares.values()])
        self.splitterMoved.connect(self._dragged)

    def share_out(self, shares: Sequence[int]) -> None:
        self.shares = list(shares)
        self.setSizes(self.shares)

    def _dragged(self) -> None:
        parts = list(zip(self.shares, self.sizes(), strict=True))
        scale = sum(share for share, size in parts if size) / sum(self.sizes())
        self.share_out([round(size * scale) or share for share, size in parts])

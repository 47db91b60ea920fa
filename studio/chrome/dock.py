"""Views of a game's past that share one place, under tabs."""

from typing import Final

from studio.chrome.tabs import Tabbed
from studio.models.game.live import Pane

_MOST_OF_THE_WINDOW: Final = 0.31
"""Past this share of its width, the tabs are elided."""


class Dock(Tabbed[Pane]):
    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        offered = live.panes
        self.offer(offered, next(pane for pane in offered if pane in self.names))
        if Pane.FLAGS in self.names:
            troubled = live.unreliable or self.session.checkup.errors
            at, said = self.names.index(Pane.FLAGS), Pane.FLAGS + " ⚠" * bool(troubled)
            if said != self.bar.tabText(at):
                self.bar.setTabText(at, said)
        most = round(_MOST_OF_THE_WINDOW * self.window().width())
        self.bar.setMinimumWidth(min(self.bar.sizeHint().width(), most))  # Qt overlooks a new tab.

    def turn(self, name: Pane) -> None:
        if self.session.live is not None:
            self.session.live.bring_up(name)

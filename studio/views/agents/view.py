"""A click on an agent makes every view follow it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction, QResizeEvent

from goap.history.moment import Moment
from goap.history.roster import Flag, RosterLine
from studio import theme
from studio.models.game.digest import Digest
from studio.models.game.live import Live
from studio.models.game.roster import doing
from studio.models.rows import Row, Style
from studio.models.session import Session
from studio.models.wording import running_count
from studio.widgets.filter_bar import FilterBar
from studio.widgets.long_sheet import LongSheet
from studio.widgets.text import ElidedLabel, elided, width_of
from studio.widgets.view import View

_PADDING, _LEAST_ACTION = 50, 30
_FOOT, _TALLEST = 8, 10_000


class AgentsView(View):
    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Agents")
        self.filter = FilterBar("Filter agents", self._filter, *tools)
        self.sheet, self.count = LongSheet("Agents"), ElidedLabel()
        self.sheet.chosen.connect(session.follow)
        self.count.setContentsMargins(14, 0, 0, 0)
        self.sheet.setMinimumHeight(theme.ROW_HEIGHT)
        self.column.addWidget(self.filter)
        self.column.addWidget(self.sheet, stretch=1)
        self.column.addWidget(self.count)
        self._listed: Digest[list[RosterLine]] = Digest()
        self._shown: list[RosterLine] = []
        self._followed: str | None = None

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        roster = live.roster
        revision = live.pulse(4), live.revision, live.held_at
        listed = self._listed.of(live, revision, live.agents, roster.text, roster.order)
        self.filter.show_text(roster.text)
        self._take_no_spare_room(len(live.past.agents) + bool(roster.text))
        if listed is not self._shown or live.agent != self._followed:
            self._shown = listed
            row = partial(self._row, live.time, self.session.games_moment)
            self.sheet.show_items(listed, row, live.agent)
            self._count(live)
        if live.agent != self._followed:
            self._followed = live.agent
            self._show_the_followed()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_the_followed()

    def _show_the_followed(self) -> None:
        for at in (at for at, each in enumerate(self._shown) if each.agent == self._followed):
            self.sheet.scrollTo(self.sheet.model().index(at, 0))

    def _take_no_spare_room(self, lines: int) -> None:
        """What a few agents leave goes to the facts below them."""
        height = self.filter.sizeHint().height() + lines * theme.ROW_HEIGHT + _FOOT
        self.setMaximumHeight(min(max(height, self.minimumSizeHint().height()), _TALLEST))

    def _count(self, live: Live) -> None:
        self.count.setVisible(bool(live.roster.text))
        self.count.say(f"{len(self._shown):,} of {len(live.past.agents):,} agents match", "dim")

    def _filter(self, text: str) -> None:
        if self.session.live is not None:
            self.session.live.roster.text = text
            self.session.changed()

    def _row(self, t: float, followed: Moment | None, line: RosterLine) -> Row:
        """A flag leaves the action as much room as is spare. Only trouble is red."""
        name, absent = line.agent, line.removed or line.stopped
        said = doing(line).partition("(")[0] or doing(line)
        if followed is not None and followed.agent == name and not absent:
            said += running_count(followed)
        if absent or not (flags := line.flags(t)):
            return Row(name, said, ink="dim" if absent else "text", style=Style.ENTRY, target=name)
        first = max(flags, key=lambda flag: flag.is_trouble)
        flagged = f"{'✗' if first is Flag.NO_PLAN else '⚠'} {first}" + "+" * (len(flags) > 1)
        font = theme.font()
        room = self.sheet.viewport().width() - width_of(name, font) - _PADDING
        if not first.is_trouble:
            whole = f"{said} · goal {first}"
            return Row(
                name,
                whole if width_of(whole, font) <= room else said,
                style=Style.ENTRY,
                target=name,
            )
        spare = room - width_of(flagged, font)
        if line.action and spare >= _LEAST_ACTION:
            flagged = f"{elided(said, font, spare)}  {flagged}"
        return Row(name, flagged, "fails", style=Style.ENTRY, target=name)

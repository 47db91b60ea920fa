"""A click on an agent makes every view follow it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction, QResizeEvent

from goap.history.moment import Moment
from goap.history.roster import Flag, RosterLine
from studio import theme
from studio.models.game.agent_filter import activity_text
from studio.models.game.live import LiveModel, ThrottledCache
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle
from studio.models.session import Session
from studio.models.wording import running_count
from studio.widgets.containers import FilterBar
from studio.widgets.row_list import LazyRowList
from studio.widgets.text import ElidedLabel, elide, text_width
from studio.widgets.view import View

_PADDING, _LEAST_ACTION = 50, 30
_FOOT, _TALLEST = 8, 10_000


class AgentsView(View):
    depends_on = Topic.MOMENT | Topic.GAME

    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Agents")
        self.filter = FilterBar("Filter agents", self._filter, *tools)
        self.row_list, self.count = LazyRowList("Agents"), ElidedLabel()
        self.row_list.chosen.connect(session.navigation.follow)
        self.count.setContentsMargins(14, 0, 0, 0)
        self.row_list.setMinimumHeight(theme.ROW_HEIGHT)
        self.column.addWidget(self.filter)
        self.column.addWidget(self.row_list, stretch=1)
        self.column.addWidget(self.count)
        self._listed: ThrottledCache[list[RosterLine]] = ThrottledCache()
        self._shown: list[RosterLine] = []
        self._followed: str | None = None

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        roster = live.agent_filter
        revision = live.throttled_revision(4), live.revision, live.held_at
        listed = self._listed.get(live, revision, live.agents, roster.text, roster.order)
        self.filter.show_text(roster.text)
        self._take_no_spare_room(len(live.history.agents) + bool(roster.text))
        if listed is not self._shown or live.agent != self._followed:
            self._shown = listed
            row = partial(self._row, live.time, self.session.game_moment)
            self.row_list.show_items(listed, row, live.agent)
            self._count(live)
        if live.agent != self._followed:
            self._followed = live.agent
            self._show_the_followed()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_the_followed()

    def _show_the_followed(self) -> None:
        for at in (at for at, each in enumerate(self._shown) if each.agent == self._followed):
            self.row_list.scrollTo(self.row_list.model().index(at, 0))

    def _take_no_spare_room(self, lines: int) -> None:
        """What a few agents leave goes to the facts below them."""
        height = self.filter.sizeHint().height() + lines * theme.ROW_HEIGHT + _FOOT
        self.setMaximumHeight(min(max(height, self.minimumSizeHint().height()), _TALLEST))

    def _count(self, live: LiveModel) -> None:
        self.count.setVisible(bool(live.agent_filter.text))
        self.count.set_text(
            f"{len(self._shown):,} of {len(live.history.agents):,} agents match", "dim"
        )

    def _filter(self, text: str) -> None:
        if self.session.live is not None:
            self.session.live.agent_filter.text = text
            self.session.notifier.changed()

    def _row(self, t: float, followed: Moment | None, line: RosterLine) -> PanelRow:
        """A flag leaves the action as much room as is spare. Only trouble is red."""
        name, absent = line.agent, line.removed or line.stopped
        said = activity_text(line).partition("(")[0] or activity_text(line)
        if followed is not None and followed.agent == name and not absent:
            said += running_count(followed)
        if absent or not (flags := line.flags(t)):
            return PanelRow(
                name, said, colour="dim" if absent else "text", style=RowStyle.ENTRY, target=name
            )
        first = max(flags, key=lambda flag: flag.is_trouble)
        flagged = f"{'✗' if first is Flag.NO_PLAN else '⚠'} {first}" + "+" * (len(flags) > 1)
        font = theme.font()
        room = self.row_list.viewport().width() - text_width(name, font) - _PADDING
        if not first.is_trouble:
            whole = f"{said} · goal {first}"
            return PanelRow(
                name,
                whole if text_width(whole, font) <= room else said,
                style=RowStyle.ENTRY,
                target=name,
            )
        spare = room - text_width(flagged, font)
        if line.action and spare >= _LEAST_ACTION:
            flagged = f"{elide(said, font, spare)}  {flagged}"
        return PanelRow(name, flagged, "fails", style=RowStyle.ENTRY, target=name)

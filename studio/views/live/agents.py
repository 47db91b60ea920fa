"""The Agents panel: a list of a game's agents, from which the user picks one to follow."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction, QResizeEvent

from goap.history.moment import Moment
from goap.history.roster import Flag, RosterLine
from studio import theme
from studio.models.game.live import ThrottledCache, activity_text
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle
from studio.models.session import Session
from studio.models.wording import running_count
from studio.widgets.containers import FilterBar
from studio.widgets.row_list import LazyRowList
from studio.widgets.text import ElidedLabel, elide, text_width
from studio.widgets.view import View

_ROW_PADDING, _MIN_ACTION_WIDTH = 50, 30
_BOTTOM_MARGIN, _MAX_HEIGHT = 8, 10_000


class AgentsView(View):
    """Lists a game's agents, with their actions and warnings. A click follows that agent."""

    depends_on = Topic.MOMENT | Topic.GAME

    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Agents")
        self.filter = FilterBar("Filter agents", self._set_filter, *tools)
        self.row_list, self.count = LazyRowList("Agents"), ElidedLabel()
        self.row_list.chosen.connect(session.navigation.follow)
        self.count.setContentsMargins(14, 0, 0, 0)
        self.row_list.setMinimumHeight(theme.ROW_HEIGHT)
        self.column.addWidget(self.filter)
        self.column.addWidget(self.row_list, stretch=1)
        self.column.addWidget(self.count)
        self._cache: ThrottledCache[list[RosterLine]] = ThrottledCache()
        self._shown: list[RosterLine] = []
        self._followed: str | None = None

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        agent_filter = live.agent_filter
        revision = live.throttled_revision(4), live.revision, live.held_at
        agents = self._cache.get(live, revision, live.agents, agent_filter.text, agent_filter.order)
        self.filter.show_text(agent_filter.text)
        total = len(live.history.agents)
        self._limit_height(total + bool(agent_filter.text))
        if agents is not self._shown or live.agent != self._followed:
            self._shown = agents
            row = partial(self._row, live.time, self.session.game_moment)
            self.row_list.show_items(agents, row, live.agent)
            self.count.setVisible(bool(agent_filter.text))
            self.count.set_text(f"{len(agents):,} of {total:,} agents match", "dim")
        if live.agent != self._followed:
            self._followed = live.agent
            self._scroll_to_followed()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scroll_to_followed()

    def _scroll_to_followed(self) -> None:
        for at in (at for at, each in enumerate(self._shown) if each.agent == self._followed):
            self.row_list.scrollTo(self.row_list.model().index(at, 0))

    def _limit_height(self, lines: int) -> None:
        """Limit the height to `lines` rows, so that the panel below gets the spare space."""
        height = self.filter.sizeHint().height() + lines * theme.ROW_HEIGHT + _BOTTOM_MARGIN
        self.setMaximumHeight(min(max(height, self.minimumSizeHint().height()), _MAX_HEIGHT))

    def _set_filter(self, text: str) -> None:
        if self.session.live is not None:
            self.session.live.agent_filter.text = text
            self.session.notifier.changed()

    def _row(self, t: float, followed: Moment | None, line: RosterLine) -> PanelRow:
        """Return an agent's row: its name, then its action and its most serious warning."""
        row = partial(PanelRow, line.agent, style=RowStyle.ENTRY, payload=line.agent)
        activity = activity_text(line).partition("(")[0] or activity_text(line)
        if line.removed or line.stopped:
            return row(activity, colour="dim")
        if followed is not None and followed.agent == line.agent:
            activity += running_count(followed)
        if not (flags := line.flags(t)):
            return row(activity)
        flag, font = max(flags, key=lambda flag: flag.is_trouble), theme.font()
        width = self.row_list.viewport().width() - text_width(line.agent, font) - _ROW_PADDING
        if not flag.is_trouble:
            with_flag = f"{activity} · goal {flag}"
            return row(with_flag if text_width(with_flag, font) <= width else activity)
        warning = f"{'✗' if flag is Flag.NO_PLAN else '⚠'} {flag}" + "+" * (len(flags) > 1)
        spare = width - text_width(warning, font)
        if line.action and spare >= _MIN_ACTION_WIDTH:
            warning = f"{elide(activity, font, spare)}  {warning}"
        return row(warning, "fails")

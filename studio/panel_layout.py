"""Arranges the docks in the window, fills them from the registry, and shows or hides each panel.

The side that has most to show takes the window's whole height: a search's lists while it is being
stepped, and otherwise the inspector and the decision.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Final

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QHBoxLayout,
    QStackedWidget,
    QTabBar,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from goap.link.messages import Control
from studio import theme
from studio.models.session import Page
from studio.panels import PATH_TABS, Dock, LayoutState, Panel, Panels
from studio.widgets.containers import LazyWidget, ProportionalSplitter
from studio.widgets.view import RowListView

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_PATH_HEIGHT_SHARE: Final = 0.41
"""The share of the window's height for the drawing of a path, which needs more than a chart."""
_MAX_TABS_WIDTH_SHARE: Final = 0.31
"""The labels of a game's tabs are elided if they need more than this share of the window."""


class Workspace(QWidget):
    """The area below the toolbar: the start page, or else the current page and its panels.

    The names of the splitters are keys in the settings file, so they must not change.
    """

    def __init__(self, panels: Panels) -> None:
        super().__init__()
        self._panels, self._session = panels, panels.session
        self._column_widgets: dict[Panel[QWidget], QWidget] = {}
        self._pages = self._tabs(Dock.PAGES, tools=panels.menus.view.tools)
        self._pages.bar.currentChanged.connect(self._on_page_chosen)
        self._left = self._column(Dock.LEFT, "lists", theme.LEFT_WIDTH)
        self._right = self._column(Dock.RIGHT, "details", theme.RIGHT_WIDTH)
        self._search_left = self._column(Dock.SEARCH_LEFT, "nodes", 0)
        self._search_right = self._column(Dock.SEARCH_RIGHT, "node", theme.RIGHT_WIDTH)
        self.search_tabs = QTabWidget()
        for panel in Panels.in_docks(Dock.SEARCH_TABS):
            self.search_tabs.addTab(self._widget(panel), panel.title)
        self.search_tabs.currentChanged.connect(self._fit_search_tabs)
        wide = self._tabs(Dock.GAME_WIDE_TABS, panels.time_slider, panels.menus.timeline.tools)
        self._game_tabs = wide, self._tabs(Dock.GAME_NARROW_TABS)
        for tabs in self._game_tabs:
            tabs.bar.currentChanged.connect(partial(self._on_game_tab_chosen, tabs))
        self._game = ProportionalSplitter("past", _ACROSS, {wide: 67, self._game_tabs[1]: 33})
        self._bottom = vertical_box({self._game: 1, self.search_tabs: 1})
        columns = {self._left: 29, self._pages: 131, self._search_right: 42}
        top = ProportionalSplitter("columns", _ACROSS, columns)
        rows = ProportionalSplitter("rows", _DOWN, {top: 70, self._bottom: 30})
        sides = {self._search_left: 36, rows: 160, self._right: 40}
        self._docks = ProportionalSplitter("sides", _ACROSS, sides)
        vertical_box({panels.start: 1, panels.tuning_bar: 0, self._docks: 1}, self)

    def refresh(self) -> None:
        """Show the docks, panels and tabs that suit what is open, and hide the others."""
        state, navigation = self._panels.layout_state(), self._session.navigation
        for panel, widget in self._column_widgets.items():
            widget.setVisible(bool(panel.shows(state)))
        self._show_docks(state)
        for panel, view in self._panels.views.items():
            if panel.fits_rows and isinstance(view, RowListView):
                view.fit_height(to_rows=bool(panel.fits_rows(state)))
        self._pages.update_tabs(state, [navigation.page], navigation.pages)
        for index, panel in enumerate(Panels.in_docks(Dock.SEARCH_TABS)):
            self.search_tabs.setTabVisible(index, bool(panel.shows(state)))
        self._fit_search_tabs()
        if state.live is not None and self._game.isVisibleTo(self):
            widest = round(_MAX_TABS_WIDTH_SHARE * self.window().width())
            for tabs in self._game_tabs:
                tabs.update_tabs(state, state.live.raised_tabs, tabs.titles)
                # Qt does not make room for a tab that has just appeared.
                tabs.bar.setMinimumWidth(min(tabs.bar.sizeHint().width(), widest))

    def _show_docks(self, state: LayoutState) -> None:
        navigation, live = self._session.navigation, state.live
        has_panels = not navigation.is_page_alone
        is_stepping = state.page is Page.SEARCH and self._session.stepper.problem is not None
        has_agent = live is None or live.history.agents
        search_docks = self._search_left, self._search_right, self.search_tabs
        for widget, shows in (
            (self._left, has_panels and not is_stepping and has_agent),
            (self._right, has_panels and not is_stepping and (has_agent or state.is_fixing)),
            *((dock, has_panels and is_stepping) for dock in search_docks),
            (self._game, live and not is_stepping),
            (self._bottom, has_panels and (live or is_stepping) and has_agent),
            (self._panels.start, not navigation.pages),
            (
                self._panels.tuning_bar,
                live and live.allows(Control.PUSH_DOMAIN) and not is_stepping,
            ),
            (self._docks, navigation.pages),
        ):
            widget.setVisible(bool(shows))

    def _widget(self, panel: Panel[QWidget]) -> QWidget:
        """Return the panel's view, or a placeholder that creates it when it is first shown."""
        view = partial(panel.__get__, self._panels)
        return view() if panel.eager else LazyWidget(view)

    def _column(self, dock: Dock, name: str, min_width: int) -> QWidget:
        """Return a column of a dock's panels. Those with no `share` go below the splitter."""
        widgets = {panel: self._widget(panel) for panel in Panels.in_docks(dock)}
        self._column_widgets |= widgets
        shares = {widget: panel.share for panel, widget in widgets.items() if panel.share}
        splitter = ProportionalSplitter(name, _DOWN, shares)
        splitter.setMinimumWidth(min_width)
        return vertical_box({splitter: 1} | {w: 0 for w in widgets.values() if w not in shares})

    def _tabs(
        self, dock: Dock, beside: QWidget | None = None, tools: Iterable[QAction] = ()
    ) -> "_PanelTabs":
        return _PanelTabs({p: self._widget(p) for p in Panels.in_docks(dock)}, beside, tools)

    def _on_page_chosen(self, index: int) -> None:
        self._session.navigation.turn_to(Page(self._pages.titles[index]))

    def _on_game_tab_chosen(self, tabs: "_PanelTabs", index: int) -> None:
        if self._session.live is not None:
            self._session.live.show_tab(tabs.titles[index])

    def _fit_search_tabs(self) -> None:
        is_path = self.search_tabs.tabText(self.search_tabs.currentIndex()) in PATH_TABS
        share = _PATH_HEIGHT_SHARE if is_path else 0
        self.search_tabs.setMinimumHeight(round(share * self.window().height()))


class _PanelTabs(QWidget):
    """A tab widget for panels. The tab row may also hold a widget (`beside`) and buttons."""

    def __init__(
        self,
        widgets: Mapping[Panel[QWidget], QWidget],
        beside: QWidget | None,
        tools: Iterable[QAction],
    ) -> None:
        super().__init__()
        self._panels, self.titles = list(widgets), [panel.title for panel in widgets]
        self.setAccessibleName(", ".join(self.titles))
        self.bar = QTabBar(expanding=False, usesScrollButtons=False)
        self.bar.setElideMode(Qt.TextElideMode.ElideRight)
        self._stack = QStackedWidget()
        for panel, widget in widgets.items():
            self.bar.addTab(panel.title)
            self._stack.addWidget(widget)
        row = QHBoxLayout(header := QWidget())
        row.setContentsMargins(0, 0, 8, 0)
        row.setSpacing(0)
        row.addWidget(self.bar, stretch=int(beside is None))
        if beside is not None:
            row.addWidget(beside, stretch=1)
        for tool in tools:
            row.addWidget(button := QToolButton())
            button.setObjectName("bare")
            button.setDefaultAction(tool)
        vertical_box({header: 0, self._stack: 1}, self)

    def update_tabs(
        self, state: LayoutState, preferred: Sequence[str], allowed: Sequence[str]
    ) -> None:
        """Show the `allowed` tabs that have something to show, and open the first `preferred`."""
        shown = [p.title for p in self._panels if p.title in allowed and p.shows(state)]
        current = next((title for title in (*preferred, *shown) if title in shown), self.titles[0])
        with QSignalBlocker(self.bar):
            for index, panel in enumerate(self._panels):
                if self.bar.isTabVisible(index) != (panel.title in shown):
                    self.bar.setTabVisible(index, panel.title in shown)
                    self.bar.updateGeometry()  # Or Qt keeps the size that it had with no tabs.
                if self.bar.tabText(index) != (
                    text := panel.title + " ⚠" * bool(panel.warns(state))
                ):
                    self.bar.setTabText(index, text)
            self.bar.setCurrentIndex(self.titles.index(current))
        self._stack.setCurrentIndex(self.titles.index(current))


def vertical_box(stretches: Mapping[QWidget, int], box: QWidget | None = None) -> QWidget:
    """Return `box`, or a new widget, with these widgets from top to bottom and no gaps."""
    column = QVBoxLayout(box := box or QWidget())
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for widget, stretch in stretches.items():
        column.addWidget(widget, stretch)
    return box

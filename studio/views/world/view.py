"""The World tab, and the search debugger's tab that shows a node's path on the same map."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtGui import QAction

from goap.model.targets import Point
from goap.search.result import format_count
from studio.models.map_layers import MapLayers, MapLayersModel, PlacedFailure
from studio.models.notifier import Topic
from studio.models.session import Session
from studio.models.wording import running_text
from studio.models.world import WorldModel, WorldScene
from studio.views.world.canvas import MapPick, WorldCanvas
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.text import ElidedLabel
from studio.widgets.view import View

_MAX_MARKERS_TO_FIT: Final = 60
"""The map of a file with more targets than this opens on the route."""
_NO_MARKERS: Final = (
    "The game has sent no markers for this moment.\n"
    "Give goap.link.listen a markers function to see your world here."
)
_NO_TARGETS: Final = (
    "This domain lists no target that has a position.\n"
    "List some under targets: on the Source tab to see them here."
)


class WorldMapView(View):
    """The base of the views that draw the map. Dragging the agent moves it in the what-if."""

    depends_on = Topic.ALL | Topic.FRAME

    def __init__(self, session: Session, name: str, *, follows_search: bool) -> None:
        super().__init__(session, name)
        self.canvas = WorldCanvas()
        self.canvas.agent_dropped.connect(self._move_agent)
        self._model = WorldModel(session, follows_search=follows_search)
        self._source: object = None
        self._has_framed_route = False

    def refresh(self) -> None:
        session, y_down = self.session, self.session.preferences.y_down
        source = session.live.history if session.live else session.document, y_down
        if source != self._source:
            self._source, self._has_framed_route = source, False
            self.canvas.reset(y_down=y_down)
        self.canvas.show_scene(scene := self._model.scene(), session.navigation.target)
        is_large = session.live is None and len(scene.markers) > _MAX_MARKERS_TO_FIT
        if is_large and scene.route.legs and not self._has_framed_route:
            self._has_framed_route = True
            self.canvas.zoom_to_route()

    def _move_agent(self, position: Point) -> None:
        """Move the agent on the map's plane, and keep any third coordinate."""
        candidates = self.canvas.shown.candidates
        moved = (*position, *(candidates.position[2:] if candidates else ()))
        self.session.change_what_if(lambda what_if: what_if.set_position(moved))


class WorldView(WorldMapView):
    """Shows a game's markers, or else the targets, with the route of the plan or a search node."""

    def __init__(self, session: Session, layers: QAction, tools: Sequence[QAction]) -> None:
        super().__init__(session, "World", follows_search=False)
        self.caption = ElidedLabel()
        self.canvas.picked.connect(self._pick)
        self._layers = MapLayersModel(session.jobs)
        buttons = [*map(tool_button, (layers, *tools))]
        self._layers_button = buttons[0]
        for button in buttons:
            button.setObjectName("tool")
        self.view_frame = ViewFrame(self.canvas, self.caption, *buttons)
        self.column.addWidget(self.view_frame)

    def refresh(self) -> None:
        super().refresh()
        scene, has_game = self.canvas.shown, self.session.live is not None
        live, layers = self.session.live, MapLayers()
        if live is not None and scene.markers:
            layers = self._layers.layers(live, len(scene.markers))
        self.canvas.show_layers(layers)
        self._layers_button.setVisible(has_game)
        empty = _NO_MARKERS if has_game else _NO_TARGETS
        self.view_frame.show_message("" if scene.markers else empty)
        heat = layers.heat and f"the most time in one spot is {layers.heat.seconds.max():,.0f} s"
        parts = running_text(self.session.moment), heat or _caption(scene, has_game=has_game)
        self.caption.set_text(" · ".join(filter(None, parts)), "plan" if scene.node else "dim")

    def _pick(self, pick: MapPick | PlacedFailure | None) -> None:
        navigation = self.session.navigation
        if pick is None:
            self.session.stepper.select_node(None)
            navigation.select(None)
        elif isinstance(pick, PlacedFailure):
            navigation.visit(pick.event.agent, pick.event.t)
        elif pick.is_agent:
            navigation.select(None)
            navigation.follow(pick.name)
        else:
            navigation.select_target(pick.name)


class PathOnMapView(WorldMapView):
    """The "Path on the map" tab: the route to the node that the search debugger shows."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Path on the map", follows_search=True)
        self.column.addWidget(self.canvas)


def _caption(scene: WorldScene, *, has_game: bool) -> str:
    if scene.node:
        return f"The path to {scene.node} · click the ground for the plan"
    if not has_game:
        return f"{format_count(len(scene.markers) - 1, 'target')} · click one, or drag the agent"
    advice = "click an agent or a target" if scene.candidates else "click an agent to follow it"
    return f"{format_count(len(scene.markers), 'marker')} · {advice}"

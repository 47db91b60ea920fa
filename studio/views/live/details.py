"""The Details tab: what the followed agent remembers, has reserved and is waiting for."""

from functools import partial

from goap.history.moment import Moment
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, heading, note, section
from studio.models.session import Session
from studio.models.wording import RESTRICTION_TEXTS, seconds
from studio.widgets.view import RowListView


class DetailsView(RowListView):
    """Lists an agent's memories, reservations, cooldowns, back-offs and last sensor runs."""

    depends_on = Topic.MOMENT

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Details")

    def rows(self) -> list[PanelRow]:
        moment = self.session.game_moment
        if moment is None:
            return []
        subtitle = f"{moment.domain.name} · {moment.mode}" if moment.mode else moment.domain.name
        nothing = note("This agent has no memories, reservations, restrictions or sensors.")
        return [heading(moment.agent or "", subtitle), *(_rows(moment) or [nothing])]


def _rows(moment: Moment) -> list[PanelRow]:
    def time_left(until: float | None) -> str:
        return "" if until is None else f"{seconds(until - moment.t)} left"

    entry = partial(PanelRow, style=RowStyle.ENTRY)
    memory, reservations, restrictions, sensors = [], [], [], []
    for item in moment.memory:
        memory.append(entry(f"{item.kind}: {item.source}", f"{item.confidence_at(moment.t):.0%}"))
    for target, until in moment.claims.items():
        reservations.append(entry(target, time_left(until) or "reserved"))
    for each in moment.restrictions:
        parts = RESTRICTION_TEXTS[each.bar], time_left(each.until)
        restrictions.append(PanelRow(each.name or "Planning", ", ".join(filter(None, parts))))
    for name, age in moment.sensor_ages.items():
        sensors.append(entry(name, "never ran" if age is None else f"{seconds(age)} ago"))
    return [
        *section("Memory", memory),
        *section("Reservations", reservations),
        *section("Restrictions", restrictions),
        *section("Sensors", sensors),
    ]

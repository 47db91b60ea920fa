"""The Details tab."""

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

    memory = (
        _row(f"{each.kind}: {each.source}", f"{each.confidence_at(moment.t):.0%}")
        for each in moment.memory
    )
    reservations = (
        _row(target, time_left(until) or "reserved") for target, until in moment.claims.items()
    )
    restrictions = (
        PanelRow(
            each.name or "Planning",
            ", ".join(filter(None, (RESTRICTION_TEXTS[each.bar], time_left(each.until)))),
        )
        for each in moment.restrictions
    )
    sensors = (
        _row(name, "never ran" if age is None else f"{seconds(age)} ago")
        for name, age in moment.sensor_ages.items()
    )
    return [
        *section("Memory", memory),
        *section("Reservations", reservations),
        *section("Restrictions", restrictions),
        *section("Sensors", sensors),
    ]


def _row(text: str, value: str) -> PanelRow:
    return PanelRow(text, value, style=RowStyle.ENTRY)

"""Jumps about a past: to a replan, to a change of a fact, and to the next agent."""

from collections.abc import Callable
from functools import partial
from typing import Final

from goap.errors import GoapError
from goap.expr.parser import parse_expression
from goap.expr.typecheck import TypeChecker
from goap.expr.values import format_value
from goap.formats.document import DomainDiff, diff_domains, join_names
from goap.formats.scalars import parse_setting, parse_value
from goap.link.messages import GameBreakpoint, Trigger
from goap.model.domain import Domain
from studio.models.game.live import GameTab
from studio.models.game.replay import ReplayModel
from studio.models.notifier import Question
from studio.models.session import Session

# MERGED: What the user does to a game, or tries on its past, with a typed line or the file at hand.

_MOST_LOSSES_NAMED: Final = 8


def set_fact(session: Session, fact: str, text: str) -> None:
    """In the game, for the followed agent."""
    live, domain = session.live, session.domain
    if live is not None and live.client is not None and domain is not None:
        try:
            live.client.set_fact(
                fact, parse_value(domain.schema.fact(fact), text, domain), live.agent
            )
        except GoapError as error:
            session.notifier.show_error(str(error))


def ask_for_fact(session: Session) -> None:
    if (domain := session.domain) is None or (live := session.live) is None:
        return

    def answer(typed: str) -> None:
        if live.client is not None:
            live.client.set_fact(*parse_setting(domain, typed), live.agent)

    entry = (
        "Fact = value",
        f"{session.navigation.selected_fact} = " if session.navigation.selected_fact else "",
    )
    text = f"This changes {live.agent} in the game. A sensor or a binding may write it again."
    fault = _fault_of(partial(parse_setting, domain))
    session.notifier.ask(
        Question("Set a fact", text, {"Set": answer}, entry, risky=False, validate=fault)
    )


def ask_for_condition(session: Session, agent: str | None) -> None:
    if (domain := session.domain) is None:
        return

    def answer(typed: str) -> None:
        if session.live is not None and session.live.connection is not None:
            session.live.connection.toggle_breakpoint(
                GameBreakpoint(Trigger.CONDITION, typed.strip(), agent)
            )

    checker = TypeChecker({name: fact.type for name, fact in domain.facts.items()})
    text = "The game pauses when this becomes true. Write it as a condition in a domain file."
    entry = "Expression", session.navigation.selected_fact or ""
    fault = _fault_of(lambda typed: checker.condition(parse_expression(typed)))
    session.notifier.ask(
        Question("Break on facts", text, {"Add": answer}, entry, risky=False, validate=fault)
    )


def _fault_of(read: Callable[[str], object]) -> Callable[[str], str]:
    def fault(typed: str) -> str:
        try:
            read(typed)
        except GoapError as error:
            return str(error)
        return ""

    return fault


def file_changes(session: Session) -> DomainDiff | None:
    """What the file at hand changes in the version that the followed agent has, or had last."""
    live, document = session.live, session.document
    if live is None or document is None or (track := live.track) is None:
        return None
    return diff_domains(track.latest.domain, document.domain)


def file_differs(session: Session) -> bool:
    return bool(file_changes(session))


def push_domain(session: Session) -> None:
    """It asks first if the game would lose actions or goals, or has no domain of that name."""

    def send(domain: Domain, replaces: str | None, _: str = "") -> None:
        if session.live is not None and session.live.client is not None:
            session.live.client.push_domain(domain, replaces)
            session.notifier.show_status(f"Sent {domain.name} to the game")

    def confirm(domain: Domain) -> None:
        if session.live is None or session.domain is None:
            return
        past = session.live.history
        agent = next((line.agent for line in past.roster() if line.domain == domain.name), None)
        own = session.domain if agent is None else past.track(agent).latest.domain
        loss = _loss(own, domain)
        if agent is None:
            text = f"The game has no domain named {domain.name}. Put it in the place of {own.name}?"
            answers = {"Replace": partial(send, domain, own.name)}
            session.notifier.ask(Question("Push the domain", f"{text} {loss}".rstrip(), answers))
        elif loss:
            session.notifier.ask(
                Question("Push the domain", loss, {"Push": partial(send, domain, None)})
            )
        else:
            send(domain, None)

    if session.document is not None:
        session.document.load_latest(confirm)


def _loss(own: Domain, pushed: Domain) -> str:
    lost = {
        "action": [name for name in own.actions if name not in pushed.actions],
        "goal": [name for name in own.goals if name not in pushed.goals],
    }
    what = " and ".join(
        f"the {noun}{'s' * (len(names) > 1)} {join_names(names, _MOST_LOSSES_NAMED)}"
        for noun, names in lost.items()
        if names
    )
    return what and f"The game will lose {what}, which the file lacks."


def start_replay(session: Session) -> None:
    def begin(title: str, domain: Domain) -> None:
        if (live := session.live) is not None:
            live.replay = ReplayModel(session.notifier, live.history, domain, title)
            live.show_tab(GameTab.REPLAY)

    if session.document is not None:
        session.document.load_latest(partial(begin, session.document.source.title))


def seek_replan(session: Session, direction: int) -> None:
    if (live := session.live) is not None and live.agent is not None:
        t = live.history.next_decision_time(live.agent, live.time, direction)
        if t is None or t < live.history.start:
            session.notifier.show_status(f"No {'later' if direction > 0 else 'earlier'} replan")
        else:
            session.navigation.seek(t)


def seek_previous_change(session: Session) -> None:
    """Of the selected fact, or else of any."""
    if (live := session.live) is None or live.agent is None:
        return
    fact = session.navigation.selected_fact
    if (change := live.history.previous_change(live.agent, fact or "", live.time)) is None:
        session.notifier.show_status(f"No earlier change of {fact or 'a fact'}")
        return
    fact = fact or next(iter(change.facts))
    session.navigation.seek(change.t)
    session.notifier.show_status(
        f"{fact} became {format_value(change.facts[fact])}, by {change.writer}"
    )


def follow_next_agent(session: Session, direction: int) -> None:
    """The next in the list, as it is filtered and sorted."""
    if (live := session.live) is not None and (names := [each.agent for each in live.agents()]):
        at = names.index(live.agent) + direction if live.agent in names else 0
        session.navigation.follow(names[at % len(names)])

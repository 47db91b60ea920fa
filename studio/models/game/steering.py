"""What the user does to a game, or tries on its past, with a typed line or the file at hand."""

from collections.abc import Callable
from functools import partial
from typing import Final

from goap.formats.differences import Differences, differences, listed
from goap.formats.scalars import parse_setting, parse_value
from goap.link.messages import Breakpoint, Trigger
from goap.model.checker import Checker
from goap.model.domain import Domain
from goap.model.errors import GoapError
from goap.model.parser import parse_expression
from studio.models.game.live import Pane
from studio.models.game.replay import Replay
from studio.models.host import Question
from studio.models.session import Session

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
            session.fail(str(error))


def ask_for_fact(session: Session) -> None:
    if (domain := session.domain) is None or (live := session.live) is None:
        return

    def answer(typed: str) -> None:
        if live.client is not None:
            live.client.set_fact(*parse_setting(domain, typed), live.agent)

    entry = "Fact = value", f"{session.selected_fact} = " if session.selected_fact else ""
    text = f"This changes {live.agent} in the game. A sensor or a binding may write it again."
    fault = _fault_of(partial(parse_setting, domain))
    session.ask(Question("Set a fact", text, {"Set": answer}, entry, risky=False, fault=fault))


def ask_for_condition(session: Session, agent: str | None) -> None:
    if (domain := session.domain) is None:
        return

    def answer(typed: str) -> None:
        if session.live is not None and session.live.connection is not None:
            session.live.connection.toggle(Breakpoint(Trigger.CONDITION, typed.strip(), agent))

    checker = Checker({name: fact.type for name, fact in domain.facts.items()})
    text = "The game pauses when this becomes true. Write it as a condition in a domain file."
    entry = "Expression", session.selected_fact or ""
    fault = _fault_of(lambda typed: checker.condition(parse_expression(typed)))
    session.ask(Question("Break on facts", text, {"Add": answer}, entry, risky=False, fault=fault))


def _fault_of(read: Callable[[str], object]) -> Callable[[str], str]:
    def fault(typed: str) -> str:
        try:
            read(typed)
        except GoapError as error:
            return str(error)
        return ""

    return fault


def file_changes(session: Session) -> Differences | None:
    """What the file at hand changes in the version that the followed agent has, or had last."""
    live, document = session.live, session.document
    if live is None or document is None or (track := live.track) is None:
        return None
    return differences(track.latest.domain, document.domain)


def file_differs(session: Session) -> bool:
    return bool(file_changes(session))


def push(session: Session) -> None:
    """It asks first if the game would lose actions or goals, or has no domain of that name."""

    def send(domain: Domain, replaces: str | None, _: str = "") -> None:
        if session.live is not None and session.live.client is not None:
            session.live.client.push_domain(domain, replaces)
            session.say(f"Sent {domain.name} to the game")

    def confirm(domain: Domain) -> None:
        if session.live is None or session.domain is None:
            return
        past = session.live.past
        agent = next((line.agent for line in past.roster() if line.domain == domain.name), None)
        own = session.domain if agent is None else past.track(agent).latest.domain
        loss = _loss(own, domain)
        if agent is None:
            text = f"The game has no domain named {domain.name}. Put it in the place of {own.name}?"
            answers = {"Replace": partial(send, domain, own.name)}
            session.ask(Question("Push the domain", f"{text} {loss}".rstrip(), answers))
        elif loss:
            session.ask(Question("Push the domain", loss, {"Push": partial(send, domain, None)}))
        else:
            send(domain, None)

    if session.document is not None:
        session.document.with_latest(confirm)


def _loss(own: Domain, pushed: Domain) -> str:
    lost = {
        "action": [name for name in own.actions if name not in pushed.actions],
        "goal": [name for name in own.goals if name not in pushed.goals],
    }
    what = " and ".join(
        f"the {noun}{'s' * (len(names) > 1)} {listed(names, _MOST_LOSSES_NAMED)}"
        for noun, names in lost.items()
        if names
    )
    return what and f"The game will lose {what}, which the file lacks."


def replay(session: Session) -> None:
    def begin(title: str, domain: Domain) -> None:
        if (live := session.live) is not None:
            live.replay = Replay(session, live.past, domain, title)
            live.bring_up(Pane.REPLAY)

    if session.document is not None:
        session.document.with_latest(partial(begin, session.document.source.title))

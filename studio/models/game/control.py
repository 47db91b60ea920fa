"""Operations on an attached game: set facts and breakpoints, push or replay a domain, and seek."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Final

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.errors import GoapError
from goap.expr.parser import parse_expression
from goap.expr.terms import Const
from goap.expr.typecheck import TypeChecker
from goap.expr.values import format_value
from goap.formats.document import DomainDiff, diff_domains, join_names
from goap.formats.scalars import parse_setting, parse_value
from goap.history.recording import Recording
from goap.link.messages import GameBreakpoint, Trigger
from goap.model.domain import Domain
from goap.report.report import studio_command
from studio.models.game.connection import EndedRun
from studio.models.game.live import COMPARE_JOB, GameTab, ReportFigure
from studio.models.game.replay import ReplayModel
from studio.models.jobs import single_result
from studio.models.notifier import Question
from studio.models.opening import open_recording
from studio.models.session import Page, Session

_MAX_LOSSES_NAMED: Final = 8


def set_fact(session: Session, fact: str, text: str) -> None:
    """Set a fact of the followed agent in the game, to the value that `text` gives."""
    live, domain = session.live, session.domain
    if live is not None and live.client is not None and domain is not None:
        try:
            value = parse_value(domain.schema.fact(fact), text, domain)
            live.client.set_fact(fact, value, live.agent)
        except GoapError as error:
            session.notifier.show_error(str(error))


def ask_for_fact(session: Session) -> None:
    """Ask the user for `FACT = VALUE`, and set it on the followed agent in the game."""
    if (domain := session.domain) is None or (live := session.live) is None:
        return

    def answer(typed: str) -> None:
        if live.client is not None:
            live.client.set_fact(*parse_setting(domain, typed), live.agent)

    selected = session.navigation.selected_fact
    entry = "Fact = value", f"{selected} = " if selected else ""
    text = f"This changes {live.agent} in the game. A sensor or a binding may write it again."
    validate = _validator(partial(parse_setting, domain))
    question = Question("Set a fact", text, {"Set": answer}, entry, risky=False, validate=validate)
    session.notifier.ask(question)


def ask_for_condition(session: Session, agent: str | None) -> None:
    """Ask the user for a condition, and add a breakpoint on it for `agent`, or for all if None."""
    if (domain := session.domain) is None:
        return

    def answer(typed: str) -> None:
        if session.live is not None and session.live.connection is not None:
            point = GameBreakpoint(Trigger.CONDITION, typed.strip(), agent)
            session.live.connection.toggle_breakpoint(point)

    checker = TypeChecker({name: fact.type for name, fact in domain.facts.items()})
    text = "The game pauses when this becomes true. Write it as a condition in a domain file."
    entry = "Expression", session.navigation.selected_fact or ""
    validate = _validator(lambda typed: checker.condition(parse_expression(typed)))
    title, answers = "Break on facts", {"Add": answer}
    session.notifier.ask(Question(title, text, answers, entry, risky=False, validate=validate))


def file_changes(session: Session) -> DomainDiff | None:
    """Return how the open document differs from the game's latest version of it.

    That is the followed agent's domain, unless only other agents have one of the document's name.
    """
    live, document = session.live, session.document
    if live is None or document is None or (track := live.track) is None:
        return None
    own, name = track.latest.domain, document.domain.name
    theirs = own if own.name == name else live.latest_domain(name) or own
    if pusher := session.pusher:
        return pusher.diff(theirs, document)
    return diff_domains(theirs, document.domain, session.keys_without_effect)


def file_differs(session: Session) -> bool:
    return bool(file_changes(session))


def push_domain(session: Session) -> None:
    """Send the open document's domain to the game, and the project's others that differ.

    Ask first if the game would lose actions or goals, or has no domain of that name.
    """

    def send(domain: Domain, replaces: str | None, _: str = "") -> None:
        if document is not None and session.pusher is not None:
            session.pusher.push(document, domain, replaces)
            session.notifier.show_status(f"Sent {domain.name} to the game")

    def confirm(domain: Domain) -> None:
        if (live := session.live) is None or session.domain is None or session.pusher is None:
            return
        same, ask = live.latest_domain(domain.name), session.notifier.ask
        old = same or session.domain
        others = (each.domain for each in session.pusher.documents if each is not document)
        loss = _loss_warning(
            [(old, domain), *((live.latest_domain(d.name) or d, d) for d in others)]
        )
        if same is None:
            text = f"The game has no domain named {domain.name}. Put it in the place of {old.name}?"
            answers = {"Replace": partial(send, domain, old.name)}
            ask(Question("Push the domain", f"{text} {loss}".rstrip(), answers))
        elif loss:
            ask(Question("Push the domain", loss, {"Push": partial(send, domain, None)}))
        else:
            send(domain, None)

    if (document := session.document) is not None:
        document.load_latest(confirm)


def start_replay(session: Session) -> None:
    """Make the game's past decisions again with the open document, and show the Replay tab."""

    def begin(title: str, domain: Domain) -> None:
        if (live := session.live) is not None:
            live.replay = ReplayModel(session.notifier, live.history, domain, title)
            live.show_tab(GameTab.REPLAY)

    if session.document is not None:
        session.document.load_latest(partial(begin, session.document.source.title))


def compare_with_file(session: Session, path: str) -> None:
    """Open a recording, and show it beside the run in the report."""

    def compare(recording: Recording) -> None:
        if session.live is not None:
            session.live.compare_with(recording)
            session.navigation.turn_to(Page.REPORT)

    session.jobs.start(COMPARE_JOB, single_result(Recording, Path(path).absolute()), compare)


def show_figure(session: Session, figure: ReportFigure) -> None:
    """Choose a figure of the report, go to its first moment, and select its goal or action."""
    if (live := session.live) is None:
        return
    live.figure, navigation = figure, session.navigation
    examples = (each for cell in figure.cells if not cell.run for each in cell.figure.examples())
    if example := next((each for each in examples if each.t >= live.history.start), None):
        navigation.visit(example.agent, example.t)
    elif session.domain is None or session.domain.name != figure.kind:
        navigation.follow(live.agents_by_domain.get(figure.kind, ""))
    navigation.select(next(iter(figure_nodes(figure, session.domain)), None))
    navigation.turn_to(Page.REPORT)


def figure_nodes(figure: ReportFigure, domain: Domain | None) -> list[GraphNode]:
    """Return the goals and actions of `domain` that a figure is about, the dearest action first."""
    if domain is None or domain.name != figure.kind:
        return []

    def cost(node: GraphNode) -> float:
        term = domain.actions[node.name].cost if node.kind is NodeKind.ACTION else None
        return float(term.value or 0) if isinstance(term, Const) else 0.0

    nodes = (
        GraphNode(kind, name)
        for name in figure.names
        for kind in (NodeKind.GOAL, NodeKind.ACTION)
        if name in declarations(domain, kind)
    )
    return sorted(nodes, key=cost, reverse=True)


def visit_compared(session: Session, agent: str, t: float) -> None:
    """Show a moment of the run that the report compares with. The two runs change places.

    A game is not left for a recording. The user gets the command that opens the moment instead.
    """
    if (live := session.live) is None or (other := live.compared) is None:
        return
    if isinstance(other, EndedRun):
        live.compare_with(live.run)
        live.show_run(other)
        session.navigation.visit(agent, t)
    elif live.playback is not None:
        live.compared, own = None, str(live.playback.recording.path)
        open_recording(session, other, agent, t)
        compare_with_file(session, own)
    else:
        session.notifier.show_status(studio_command(str(other.path), agent, t))


def seek_replan(session: Session, direction: int) -> None:
    """Go to the followed agent's next decision, or to its previous one if `direction` is -1."""
    if (live := session.live) is not None and live.agent is not None:
        t = live.history.next_decision_time(live.agent, live.time, direction)
        if t is None or t < live.history.start:
            session.notifier.show_status(f"No {'later' if direction > 0 else 'earlier'} replan")
        else:
            session.navigation.seek(t)


def seek_previous_change(session: Session) -> None:
    """Go back to the last change of the selected fact, or of any fact if none is selected."""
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
    """Follow the next agent in the filtered list, or the previous one if `direction` is -1."""
    if (live := session.live) is not None and (names := [each.agent for each in live.agents()]):
        at = names.index(live.agent) + direction if live.agent in names else 0
        session.navigation.follow(names[at % len(names)])


def _validator(parse: Callable[[str], object]) -> Callable[[str], str]:
    """Return a function that parses a text, and returns the error message, or "" if valid."""

    def validate(typed: str) -> str:
        try:
            parse(typed)
        except GoapError as error:
            return str(error)
        return ""

    return validate


def _loss_warning(pairs: list[tuple[Domain, Domain]]) -> str:
    """Return a sentence that names the actions and goals that only a pair's first has, or ""."""
    lost = {
        "action": [*{n: 0 for old, new in pairs for n in old.actions if n not in new.actions}],
        "goal": [*{n: 0 for old, new in pairs for n in old.goals if n not in new.goals}],
    }
    what = " and ".join(
        f"the {noun}{'s' * (len(names) > 1)} {join_names(names, _MAX_LOSSES_NAMED)}"
        for noun, names in lost.items()
        if names
    )
    return what and f"The game will lose {what}, which the file lacks."

"""Errors in the game's domain first, then the followed agent's troubles, then everyone's."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from functools import partial

from goap.analysis.checks import Finding, Severity
from goap.analysis.graph import Node, Role
from goap.analysis.notation import signed
from goap.history.moment import Moment
from goap.history.roster import Flag
from goap.model.values import show
from studio.models.game.digest import Digest
from studio.models.game.live import Live
from studio.models.review import node_of
from studio.models.rows import Ink, Row, Style, counted, heading, note, section
from studio.models.session import Session
from studio.models.wording import seconds
from studio.views.troubles.evidence import evidence
from studio.widgets.panel import Panel

_MOST_FINDINGS = 30


class TroublesView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Flags")
        self._flags: Digest[list[Row]] = Digest()

    def rows(self) -> list[Row]:
        live, moment = self.session.live, self.session.games_moment
        if live is None or moment is None:
            return []
        revision = live.pulse(2), live.held_at
        is_the_games = self.session.moment is moment
        obstacles = self.session.inquiry.obstacles(self.session.subject) if is_the_games else {}
        make = partial(_flag_rows, live, moment, obstacles)
        flags = self._flags.of(live, revision, make, live.agent, *obstacles.items())
        errors, warnings, _ = self.session.inquiry.checkup(live, moment.domain)
        calm = [heading("In the game"), note("No agent and no action is flagged.")]
        return [
            *section("Errors in its domain", map(_finding_row, errors[:_MOST_FINDINGS])),
            *(flags or calm),
            *_prediction(moment),
            *section("The checker, on its domain", map(_finding_row, warnings[:_MOST_FINDINGS])),
        ]

    def choose(self, target: Hashable) -> None:
        if isinstance(target, Flag) and self.session.live is not None:
            self.session.live.roster.text = target.value
            self.session.changed()
        else:
            super().choose(target)


def _prediction(moment: Moment) -> Iterator[Row]:
    if (step := moment.check) is None:
        return
    yield heading("Predicted against sensed", f"at {seconds(step.t)}")
    yield note(f"After {step.action}:")
    for fact, value in step.predicted.items():
        node = Node(Role.FACT, fact)
        if fact in step.missed:
            yield Row(fact, f"✗ {show(step.missed[fact])}, not {show(value)}", "fails", target=node)
        else:
            yield Row(fact, f"✓ {show(value)}", "holds", target=node)


def _finding_row(finding: Finding) -> Row:
    error = finding.severity is Severity.ERROR
    text = f"{'✗' if error else '!'} {signed(finding.message)} {finding.advice}"
    return Row(text, ink="fails" if error else "text", style=Style.NOTE, target=node_of(finding))


def _ink(flag: Flag) -> Ink:
    return "fails" if flag.is_trouble else "text"


def _flag_rows(live: Live, moment: Moment, obstacles: Mapping[str, str]) -> list[Row]:
    flags = {line.agent: line.flags(live.time) for line in live.past.roster(live.held_at)}
    counts = Counter(flag for raised in flags.values() for flag in raised)
    own = []
    for flag in flags.get(moment.agent or "", ()):
        own += [note(flag.meaning, _ink(flag)), *evidence(flag, moment, live.past, obstacles)]
    agents = (
        Row(f.capitalize(), counted(n, "agent"), _ink(f), target=f) for f, n in counts.items()
    )
    actions = []
    for each in live.unreliable:
        node = Node(Role.ACTION, each.action)
        actions += [Row(f"⚠ {each.action}", ink="fails", target=node), note(str(each))]
    return [
        *section(moment.agent or "", own),
        *section("Flagged agents", agents),
        *section("Effects that fail to appear", actions),
    ]

"""The reason for a choice, how its plan differs from the last, and its table of goals."""

from collections.abc import Iterator
from typing import Final

from goap.analysis.graph import Role
from goap.analysis.notation import signed
from goap.history.moment import Choice
from goap.model.domain import Domain
from goap.model.goals import Selection
from goap.model.values import show
from goap.search.decision import Decision, Verdict
from studio.models.aims import node_for
from studio.models.rows import Row, heading, note, section
from studio.models.session import Session
from studio.models.wording import is_routine, reason_text, seconds, standing
from studio.widgets.panel import Panel

_RULES: Final = {
    Selection.UTILITY: "priority − cost",
    Selection.PRIORITY: "highest priority",
    Selection.WEIGHTED: "lowest cost × weight",
}


class DecisionView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Decision")

    def inputs(self) -> object:
        return self.session.moment and self.session.moment.choice

    def rows(self) -> list[Row]:
        moment = self.session.moment
        if moment is None or (choice := moment.choice) is None:
            return [heading("Decision"), note("None yet.")]
        return [
            *_cause(choice),
            heading("Decision", _RULES[choice.decision.selection]),
            *_table(choice.decision, moment.domain),
            *section("Against the last plan", _difference(choice)),
        ]


def _cause(choice: Choice) -> Iterator[Row]:
    if choice.reason is not None:
        yield heading("Why it planned", f"at {seconds(choice.t)}")
        said = reason_text(choice.reason) + (
            f": {signed(choice.detail)}." if choice.detail else "."
        )
        yield note(said, "text" if is_routine(choice.reason) else "fails")


def _table(decision: Decision, domain: Domain) -> Iterator[Row]:
    """The winner first, then those that were in the running."""
    order = (Verdict.CHOSEN, Verdict.OUTSCORED, Verdict.PRUNED, Verdict.NO_PLAN)
    rank = {verdict: at for at, verdict in enumerate(order)}
    for row in sorted(decision.rows, key=lambda row: rank.get(row.verdict, len(rank))):
        said, ink = standing(row, decision.selection)
        if row.verdict in (Verdict.CHOSEN, Verdict.OUTSCORED):
            said = f"{said}  {row.verdict}"
        elif row.detail:
            said = f"{said}: {signed(row.detail)}" if row.plan is not None else signed(row.detail)
        yield Row(row.goal, said, ink, target=node_for(domain, Role.GOAL, row.goal))


def _difference(choice: Choice) -> Iterator[Row]:
    if choice.previous is None:
        return
    old, new = dict.fromkeys(choice.previous.steps), dict.fromkeys(choice.plan.steps)
    if dropped := [step for step in old if step not in new]:
        yield note(f"− {', '.join(dropped)}", "fails")
    if added := [step for step in new if step not in old]:
        yield note(f"+ {', '.join(added)}", "holds")
    if not dropped and not added:
        yield note("The same actions.")
    elif choice.changes:
        changes = ", ".join(f"{name} is {show(value)}" for name, value in choice.changes.items())
        yield note(f"Changed since then: {changes}.")

"""How the whole search ends, and whether that is what the game got."""

from collections.abc import Iterator

from goap.search.callbacks import RecordedAnswers
from goap.search.record import ALGORITHM
from goap.search.result import Status
from studio.models.debugger.wording import amount
from studio.models.rows import Row, counted, note
from studio.models.session import Session


def outcome_rows(session: Session) -> Iterator[Row]:
    stepper = session.stepper
    step, problem = stepper.step, stepper.problem
    if step is None or problem is None or (result := step.tree.result) is None:
        return
    tree = step.tree
    cost = "" if result.cost is None else f", cost {amount(result.cost)}"
    ended = "a plan" if result.status is Status.FOUND else result.status.replace("_", " ")
    yield Row("Ends with", ended + cost, "text" if result else "fails")
    yield Row("Expansions", f"{result.expanded:,}", "text")
    if result and not result.optimal:
        yield note("This heuristic may overestimate, so a cheaper plan may exist.")
        if over := [node for node in tree.plan if tree.overestimate(node) is not None]:
            said = f"at {counted(len(over), 'node')} of the plan"
            yield Row("⚠ h is too high", said, "fails", "fails", target=over[0])
    if session.live is not None and (audit := session.live.audit) and problem.from_game:
        yield note(audit.notice)
        yield note(audit.remark, "dim" if audit.sound else "fails")
    elif problem.from_game and not problem.is_varied:
        same = stepper.faithful
        yield Row(
            "The game’s search", "✓ the same" if same else "✗ differs", "holds" if same else "fails"
        )
        if not same and problem.record.algorithm != ALGORITHM:
            yield note("The game runs another version of the planner.")
    if isinstance(answers := tree.trace.given.answers, RecordedAnswers) and answers.assumed:
        names = ", ".join(f"{name}()" for name in sorted(answers.assumed))
        yield note(f"Assumed, where the game’s answer was never recorded: {names}.", "changed")

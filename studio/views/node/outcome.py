"""The plans that the search finds, how it ends, and whether that is what the game got."""

from collections.abc import Iterator

from goap.explain.expansion import move_label
from goap.explain.improvements import PlanChange
from goap.model.values import MICRO
from goap.search.callbacks import RecordedAnswers
from goap.search.result import Plan, Status, fold_steps
from studio.models.debugger.snapshot import Position, Snapshot
from studio.models.debugger.tree import Tree
from studio.models.debugger.wording import amount, cost_text, unbroken, why_stopped
from studio.models.rows import Row, counted, heading, note
from studio.models.session import Session


def outcome_rows(session: Session) -> Iterator[Row]:
    stepper = session.stepper
    position, problem, result = stepper.position, stepper.problem, stepper.result
    if position is None or problem is None or result is None:
        return
    search, tree = position.search, position.step.tree
    ended = "a plan" if result.status is Status.FOUND else result.status.replace("_", " ")
    cost = f", {cost_text(result)}" if result else ""
    said = cost_text(result) if result and not result.optimal else ended + cost
    yield Row("Ends with", said, "text" if result else "fails")
    yield Row("Expansions", f"{result.expanded:,}", "text")
    if not search.is_plain:
        yield from _plans(search, result)
    elif result and not result.optimal:
        yield from _why_unproved(tree)
    if session.live is not None and (audit := session.live.audit) and problem.from_game:
        yield note(audit.notice)
        yield note(audit.remark, "dim" if audit.sound else "fails")
    elif stepper.cannot_repeat:
        yield Row("The game’s search", "cannot be repeated", "changed")
    elif problem.from_game and not problem.is_varied:
        same = stepper.faithful
        yield Row(
            "The game’s search", "✓ the same" if same else "✗ differs", "holds" if same else "fails"
        )
    if isinstance(answers := tree.trace.given.answers, RecordedAnswers) and answers.assumed:
        names = ", ".join(f"{name}()" for name in sorted(answers.assumed))
        yield note(f"Assumed, where the game’s answer was never recorded: {names}.", "changed")


def improvement_rows(position: Position) -> Iterator[Row]:
    """At a step that finds a plan: that plan, against the one before it."""
    plans = position.plans
    if not plans or plans[-1].step != position.number:
        return
    plan, cost = plans[-1], amount(plans[-1].cost / MICRO)
    yield heading("A cheaper plan" if len(plans) > 1 else "The first plan", f"plan {len(plans)}")
    if len(plans) == 1:
        yield Row(f"cost {cost}", counted(len(plan.steps), "step"), ink="plan")
    else:
        before = plans[-2].cost
        saving = f"saves {amount((before - plan.cost) / MICRO)}"
        yield Row(f"cost {amount(before / MICRO)} → {cost}", saving, "holds", "plan")
        yield from _changes(position.search.changes(len(plans) - 1))
    yield note(unbroken(" › ".join(map(str, fold_steps(plan.steps)))))


def _changes(changes: list[PlanChange]) -> Iterator[Row]:
    for action, added, _, saving in changes:
        if added or saving:
            verb = "added" if added > 0 else "dropped" if added else "new cost of"
            cost = f"{'−' if saving > 0 else '+' if saving else ''}{amount(abs(saving))}"
            text = f"{verb} {move_label(action, abs(added) or 1)}"
            yield Row(text, cost, "holds" if saving > 0 else "dim")
    if moved := [move_label(change.action, change.moved) for change in changes if change.moved]:
        yield note(unbroken(f"moved {', '.join(moved)}"), "text")


def _plans(search: Snapshot, result: Plan) -> Iterator[Row]:
    for number, plan in enumerate(search.plans, 1):
        cost = f"cost {amount(plan.cost / MICRO)}"
        yield Row(f"Plan {number}, at step {plan.step:,}", cost, "plan", target=plan)
    yield note(why_stopped(search, result) if result else f"It stopped with {result}.")


def _why_unproved(tree: Tree) -> Iterator[Row]:
    if tree.trace.options.heuristic.admissible:
        yield note("Targets that nearest left out may allow a cheaper plan.")
        return
    yield note("This heuristic may overestimate, so a cheaper plan may exist.")
    if over := [node for node in tree.plan if tree.overestimate(node) is not None]:
        said = f"at {counted(len(over), 'node')} of the plan"
        yield Row("⚠ h is too high", said, "fails", "fails", target=over[0])

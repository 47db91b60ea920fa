"""What the inspector says about each kind of thing."""

from collections.abc import Iterator
from typing import Final

from goap.analysis.graph import Node, Relation, Role, Tie, domain_graph, ties
from goap.analysis.notation import brief
from goap.explain.phrases import step_numbers
from goap.history.moment import Moment
from goap.model.domain import Domain
from goap.model.replay import Refusal, attempt
from goap.model.terms import Const, Effect, Term, all_of, reads
from goap.model.values import show
from goap.search.result import fold_steps
from studio.models.aims import aim_of, context_for, decision_row, node_for, planned_cost, step_costs
from studio.models.rows import (
    Ink,
    Row,
    condition_row,
    counted,
    effect_row,
    evaluated,
    heading,
    note,
    rounded,
    section,
    title,
    value_ink,
)
from studio.models.wording import seconds, standing_in, steps_text

_MOST_LISTED: Final = 100


def domain_page(moment: Moment, mode: str | None) -> list[Row]:
    domain = moment.domain
    sizes = (domain.actions, "action"), (domain.facts, "fact"), (domain.goals, "goal")
    rows = _opening("Domain", title(domain.name), domain.description)
    rows.append(note(" · ".join(counted(len(items), noun) for items, noun in sizes)))
    if moment.plan and moment.plan.steps:
        costs = step_costs(moment)
        rows.append(heading("Plan", "cost"))
        for fold in fold_steps(moment.plan.steps):
            end = fold.first + fold.repeats
            cost = rounded(sum(costs[fold.first : end])) if end <= len(costs) else "?"
            target = node_for(domain, Role.ACTION, fold.action)
            rows.append(Row(f"{step_numbers(fold)}   {fold}", cost, "text", target=target))
    if mode is not None:
        for way in (*domain.transitions, *domain.modes[mode].transitions):
            conditions = (condition_row(term, moment.state) for term in way.when)
            rows += section(f"To {way.to} when", conditions) if way.to != mode else []
    return rows


def action_page(moment: Moment, node: Node, *, off: bool = False) -> list[Row]:
    action, state, aim = moment.domain.actions[node.name], moment.state, aim_of(moment, node)
    context = context_for(moment, aim)
    running = moment.action and node_for(moment.domain, Role.ACTION, moment.action) == node
    status: tuple[str, Ink] = "✓ can run", "holds"
    if off:
        status = "switched off", "changed"
    elif running and moment.step_started is not None:
        status = f"running {seconds(moment.t - moment.step_started)}", "plan"
    elif isinstance(outcome := attempt(moment.domain, action, state, context), Refusal):
        said = "depends on the target" if action.target else outcome.reason
        status = ("✗ cannot run", "fails") if outcome.condition else (said, "dim")
    planned = planned_cost(moment, node)
    cost = evaluated(action.cost, state, context) if planned is None else rounded(planned)
    return [
        *_opening("Action", title(node.name, *status), action.description),
        *_target_rows(action.target, aim),
        _number_row("Cost", action.cost, cost),
        *section("Requires", (condition_row(term, state, context) for term in action.requires)),
        *section("Effects", (effect_row(effect, state, context) for effect in action.effects)),
        *section("Then", (effect_row(effect, state, context) for effect in action.then)),
        *section("Abort when", (condition_row(term, state, context) for term in action.abort_when)),
    ]


def goal_page(moment: Moment, node: Node) -> list[Row]:
    goal, state = moment.domain.goals[node.name], moment.state
    row, aim = decision_row(moment, node), aim_of(moment, node)
    context = context_for(moment, aim)
    head = title(node.name)
    if row and moment.choice:
        head = title(node.name, *standing_in(moment.choice, row))
    steps = row.plan.steps if row and row.plan else ()
    lists = {"Wants": goal.wants, "When": goal.when, "Keep while": goal.keep_while or ()}
    rows = [
        *_opening("Goal", head, goal.description),
        *_target_rows(goal.target, aim),
        _number_row("Priority", goal.priority, evaluated(goal.priority, state, context)),
    ]
    for name, terms in lists.items():
        rows += section(name, (condition_row(term, state, context) for term in terms))
    rows += section("Then", (effect_row(effect, state, context) for effect in goal.then))
    return rows + section("Its plan", [note(steps_text(steps), "text")] if steps else [])


def fact_page(moment: Moment, node: Node, declared: Domain) -> list[Row]:
    fact, value = moment.domain.facts[node.name], moment.state[node.name]
    found = ties(domain_graph(declared), node)
    bounds = (("from", fact.min), ("up to", fact.max))
    kind = ", ".join([str(fact.type), *(f"{w} {show(n)}" for w, n in bounds if n is not None)])
    writers = _tie_rows([tie for tie in found if isinstance(tie.cause, Effect)])
    readers = _tie_rows([tie for tie in found if tie.source == node])
    for row, writes in _mode_rows(declared, node.name):
        (writers if writes else readers).append(row)
    origin = section("Written by", writers or [note("No action: only the game changes it.")])
    if fact.belief is not None:
        belief = section("Believed when", [condition_row(fact.belief, moment.state)])
        origin = belief + section("Promised by", writers)
    return [
        *_opening("Fact", title(node.name, show(value), value_ink(value)), fact.description),
        Row("Type", kind),
        *origin,
        *section("Read by", readers or [note("Nothing.")]),
    ]


def bundle_page(node: Node, members: list[Node]) -> list[Row]:
    rows = _opening("Folded", title(node.name), "Double-click its card to open it.")
    for role in (Role.ACTION, Role.FACT):
        own = [Row(each.name, target=each) for each in members if each.role is role]
        rows += section(counted(len(own), role), _first(own, len(own)))
    return rows


def _opening(kind: str, head: Row, description: str) -> list[Row]:
    return [heading(kind), head, *([note(description)] if description else [])]


def _target_rows(kinds: tuple[str, ...], aim: str | None) -> list[Row]:
    return [Row("Target", aim or f"any {' or '.join(kinds)}", "text")] if kinds else []


def _number_row(name: str, term: Term, value: str) -> Row:
    return Row(name, value if isinstance(term, Const) else f"{brief(term)} = {value}", "text")


def _first(rows: list[Row], total: int) -> list[Row]:
    more = [note(f"…and {total - _MOST_LISTED:,} more")] if total > _MOST_LISTED else []
    return rows[:_MOST_LISTED] + more


def _tie_rows(found: list[Tie]) -> list[Row]:
    return _first(list(dict.fromkeys(map(_tie_row, found[:_MOST_LISTED]))), len(found))


def _tie_row(tie: Tie) -> Row:
    named = tie.relation in (Relation.WHEN, Relation.THEN, Relation.ABORTS)
    ink: Ink = "goal" if tie.owner.role is Role.GOAL else "text"
    said = (f"{tie.relation} " if named else "") + brief(tie.cause)
    return Row(tie.owner.name, said, ink=ink, target=tie.owner)


def _mode_rows(domain: Domain, fact: str) -> Iterator[tuple[Row, bool]]:
    """Each with whether it writes the fact."""
    ways = [*domain.transitions, *(way for m in domain.modes.values() for way in m.transitions)]
    for way in ways:
        if fact in reads(*way.when):
            yield Row(f"To {way.to}", f"when {brief(all_of(way.when))}"), False
    for mode in domain.modes.values():
        for effect in mode.on_enter:
            if effect.fact.name == fact:
                yield Row(f"Entering {mode.name}", brief(effect)), True

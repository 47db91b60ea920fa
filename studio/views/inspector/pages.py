"""What the inspector says about each kind of thing."""

from pathlib import PurePath

from goap.analysis.graph import Node, Relation, Role, Tie, domain_graph, ties
from goap.analysis.notation import brief
from goap.history.moment import Moment
from goap.model.errors import Place
from goap.model.replay import Refusal, attempt, replay
from goap.model.state import State
from goap.model.terms import Const, Effect, Term
from goap.model.values import show
from studio.models.rows import (
    LOOKING,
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
from studio.models.wording import seconds, standing


def domain_page(moment: Moment) -> list[Row]:
    domain = moment.domain
    sizes = (domain.actions, "action"), (domain.facts, "fact"), (domain.goals, "goal")
    rows = _opening("Domain", title(domain.name), domain.description, None)
    rows.append(note(" · ".join(counted(len(items), noun) for items, noun in sizes)))
    if moment.plan and moment.plan.steps and moment.choice:
        costs = replay(domain, moment.plan.steps, moment.choice.state, context=LOOKING).costs
        rows.append(heading("Plan", "cost"))
        for at, name in enumerate(moment.plan.steps):
            cost = rounded(costs[at]) if at < len(costs) else "?"
            rows.append(Row(f"{at + 1}   {name}", cost, "text", target=Node(Role.ACTION, name)))
    return rows


def action_page(moment: Moment, name: str) -> list[Row]:
    action, state = moment.domain.actions[name], moment.state
    status: tuple[str, Ink] = "✓ can run", "holds"
    if moment.action == name and moment.step_started is not None:
        status = f"running {seconds(moment.t - moment.step_started)}", "plan"
    elif isinstance(outcome := attempt(moment.domain, action, state, LOOKING), Refusal):
        status = ("✗ cannot run", "fails") if outcome.condition else (outcome.reason, "dim")
    return [
        *_opening("Action", title(name, *status), action.description, action.place),
        _number_row("Cost", action.cost, state),
        *section("Requires", (condition_row(term, state) for term in action.requires)),
        *section("Effects", (effect_row(effect, state) for effect in action.effects)),
        *section("Then", (effect_row(effect, state) for effect in action.then)),
    ]


def goal_page(moment: Moment, name: str) -> list[Row]:
    goal, state, decision = moment.domain.goals[name], moment.state, moment.decision
    row = next((row for row in decision.rows if row.goal == name), None) if decision else None
    head = title(name, *standing(row, decision.selection)) if row and decision else title(name)
    steps = row.plan.steps if row and row.plan else ()
    return [
        *_opening("Goal", head, goal.description, goal.place),
        _number_row("Priority", goal.priority, state),
        *section("Wants", (condition_row(term, state) for term in goal.wants)),
        *section("When", (condition_row(term, state) for term in goal.when)),
        *section("Keep while", (condition_row(term, state) for term in goal.keep_while or ())),
        *section("Then", (effect_row(effect, state) for effect in goal.then)),
        *section("Its plan", [note(" › ".join(steps), "text")] if steps else []),
    ]


def fact_page(moment: Moment, name: str) -> list[Row]:
    fact, value = moment.domain.facts[name], moment.state[name]
    node = Node(Role.FACT, name)
    found = ties(domain_graph(moment.domain), node)
    bounds = (("from", fact.min), ("up to", fact.max))
    kind = ", ".join([str(fact.type), *(f"{w} {show(n)}" for w, n in bounds if n is not None)])
    writers = [_tie_row(tie.source, tie) for tie in found if isinstance(tie.cause, Effect)]
    readers = [_tie_row(tie.target, tie) for tie in found if tie.source == node]
    origin = section("Written by", writers or [note("No action: only the game changes it.")])
    if fact.belief is not None:
        belief = section("Believed when", [condition_row(fact.belief, moment.state)])
        origin = belief + section("Promised by", writers)
    return [
        *_opening("Fact", title(name, show(value), value_ink(value)), fact.description, fact.place),
        Row("Type", kind),
        *origin,
        *section("Read by", dict.fromkeys(readers or [note("Nothing.")])),
    ]


def _opening(kind: str, head: Row, description: str, place: Place | None) -> list[Row]:
    where = f"{PurePath(place.file).name}:{place.line}" if place and place.line else ""
    return [heading(kind, where), head, *([note(description)] if description else [])]


def _number_row(name: str, term: Term, state: State) -> Row:
    value = evaluated(term, state)
    return Row(name, value if isinstance(term, Const) else f"{brief(term)} = {value}", "text")


def _tie_row(other: Node, tie: Tie) -> Row:
    prefix = f"{tie.relation} " if tie.relation in (Relation.WHEN, Relation.THEN) else ""
    ink: Ink = "goal" if other.role is Role.GOAL else "text"
    return Row(other.name, prefix + brief(tie.cause), ink=ink, target=other)

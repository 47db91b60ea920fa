"""`goap explain`."""

import json
import sys

import click

from goap.cli import arguments
from goap.explain.limits import agent_limit_note
from goap.explain.steps import parse_steps
from goap.explain.why import Why, format_section, why
from goap.model.domain import Limits
from goap.search.decision import GoalRow
from goap.search.result import format_steps


@click.command(epilog=arguments.ABOUT_FILE)
@arguments.source
@click.option("--goal", metavar="G", help="Explain this goal, chosen or not.")
@click.option("--why-not", metavar="ACTION", help="Why the plan does not use this action.")
@click.option(
    "--why-not-plan", "why_not_steps", metavar="'A > B'", help="Why the plan is not this one."
)
@arguments.max_expansions
@arguments.max_depth
@arguments.scenario
@arguments.mode
@arguments.settings
@arguments.as_json
def command(
    source: tuple[str, ...],
    goal: str | None,
    why_not: str | None,
    why_not_steps: str | None,
    max_expansions: int | None,
    max_depth: int | None,
    scenario: str | None,
    mode: str | None,
    settings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Say why this goal, each step or no plan, or why not another way."""
    domain = arguments.open_domain(source).given(mode=mode)
    state = arguments.start_state(domain, scenario, settings)
    answer = why(domain, state, goal=goal, max_expansions=max_expansions, max_depth=max_depth)
    data, sections = _data(answer), [str(answer)]
    if not as_json:
        limits = Limits(max_expansions, max_depth)
        sections += filter(None, [agent_limit_note(domain, state, goal, limits, answer.plan)])
    if why_not:
        unused = answer.not_action(why_not)
        data["why_not"] = _fields(unused, "action", "verdict", "cost_with", "break_even")
        sections.append(format_section(f"Why not {why_not}?", unused.lines()))
    if steps := parse_steps(why_not_steps or "", domain):
        compared = answer.not_plan(steps)
        data["why_not_plan"] = _fields(compared, "fault", "cost", "extra")
        sections.append(format_section(f"Why not {format_steps(steps)}?", [str(compared)]))
    print(json.dumps(data) if as_json else "\n\n".join(sections))
    sys.exit(0 if answer.plan else 1)


def _data(answer: Why) -> dict[str, object]:
    decision, plan, reasons = answer.decision, answer.plan, answer.goals
    return {
        "goals": [_row_data(row) | {"reason": reasons[row.goal]} for row in decision.rows],
        "chosen": decision.chosen.goal if decision.chosen else None,
        "goal": plan.goal,
        "plan": plan.steps,
        **_fields(plan, "cost", "optimal", "bound"),
        **({"nearest": answer.nearest} if answer.nearest else {}),
        **({} if plan else _fields(answer, "fixes", "no_plan")),
    }


def _row_data(row: GoalRow) -> dict[str, object]:
    return {
        "goal": row.goal,
        "status": row.verdict if row.plan is None else row.plan.status,
        "priority": row.priority,
        "cost": None if row.plan is None else row.plan.cost,
        "score": row.score,
        "verdict": row.verdict,
    }


def _fields(answer: object, *names: str) -> dict[str, object]:
    return {name: getattr(answer, name) for name in names}

"""`goap explain`: says why the planner gives the result that it does."""

import json
import sys

import click

from goap.cli import common
from goap.explain.limits import agent_limit_note
from goap.explain.steps import parse_steps
from goap.explain.why import Why, format_section, why
from goap.model.domain import Limits
from goap.search.decision import GoalRow
from goap.search.result import format_steps


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option("--goal", metavar="G", help="Explain this goal, chosen or not.")
@click.option(
    "--why-not",
    metavar="ACTION",
    help="Why the plan does not use this action, or a variant such as 'Fell(elm)'.",
)
@click.option(
    "--why-not-plan", "why_not_steps", metavar="'A > B'", help="Why the plan is not this one."
)
@common.max_expansions
@common.max_depth
@common.scenario
@common.mode
@common.settings
@common.as_json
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
    """Explain the choice of goal, each step of the plan, or why there is no plan."""
    domain = common.open_domain(source).given(mode=mode)
    state = common.start_state(domain, scenario, settings)
    explanation = why(domain, state, goal=goal, max_expansions=max_expansions, max_depth=max_depth)
    data, sections = _to_data(explanation), [str(explanation)]
    if not as_json:
        limits = Limits(max_expansions, max_depth)
        sections += filter(None, [agent_limit_note(domain, state, goal, limits, explanation.plan)])
    if why_not:
        unused = explanation.not_action(why_not)
        data["why_not"] = _fields(unused, "action", "verdict", "cost_with", "break_even")
        sections.append(format_section(f"Why not {why_not}?", unused.lines()))
    if steps := parse_steps(why_not_steps or "", domain):
        compared = explanation.not_plan(steps)
        data["why_not_plan"] = _fields(compared, "fault", "cost", "extra")
        sections.append(format_section(f"Why not {format_steps(steps)}?", [str(compared)]))
    print(json.dumps(data) if as_json else "\n\n".join(sections))
    sys.exit(0 if explanation.plan else 1)


def _to_data(explanation: Why) -> dict[str, object]:
    decision, plan, reasons = explanation.decision, explanation.plan, explanation.goals
    return {
        "goals": [_row_to_data(row) | {"reason": reasons[row.goal]} for row in decision.rows],
        "chosen": decision.chosen.goal if decision.chosen else None,
        "goal": plan.goal,
        "plan": plan.steps,
        **_fields(plan, "cost", "optimal", "bound"),
        **({"nearest": explanation.nearest} if explanation.nearest else {}),
        **({"other_targets": explanation.other_targets} if any(explanation.other_targets) else {}),
        **({} if plan else _fields(explanation, "fixes", "no_plan")),
    }


def _row_to_data(row: GoalRow) -> dict[str, object]:
    return {
        "goal": row.goal,
        "status": row.verdict if row.plan is None else row.plan.status,
        "priority": row.priority,
        "cost": None if row.plan is None else row.plan.cost,
        "score": row.score,
        "verdict": row.verdict,
    }


def _fields(item: object, *names: str) -> dict[str, object]:
    return {name: getattr(item, name) for name in names}

"""How the answer under an agent's limit differs from the one under the limit of `goap plan`."""

from goap.model.domain import Domain, Limits
from goap.model.state import State
from goap.search.goal_selection import GoalSelection
from goap.search.options import agent_options
from goap.search.result import Plan


def agent_note(domain: Domain, state: State, goal: str | None, limits: Limits, plan: Plan) -> str:
    """What a default agent does instead of `plan`, which was found within `limits`.

    Empty if the agent does as well for the same goal, or if `limits` are tighter than its own.
    """
    options = agent_options(domain)
    limit = limits.over(domain.limits).max_expansions
    is_higher = limit is None or limit > (options.limits.max_expansions or 0)
    if not plan.steps or not is_higher or limits.max_depth is not None:
        return ""
    agent = GoalSelection(domain, state, options, goals=() if goal else None, goal=goal).plan
    if not _is_other_answer(plan, agent):
        return ""
    return f"An agent with default limits {_outcome(agent, plan)}."


def higher_limit_note(agent: Plan, plan: Plan) -> str:
    """What `goap plan` finds instead of an agent's plan. Empty if that is no better."""
    if not _is_other_answer(plan, agent):
        return ""
    return f"With its higher limit, `goap plan` {_outcome(plan, agent)}."


def _is_other_answer(plan: Plan, agent: Plan) -> bool:
    if plan.cost is None:
        return False
    return agent.cost is None or plan.goal != agent.goal or plan.cost < agent.cost


def _outcome(plan: Plan, other: Plan) -> str:
    if not plan:
        return f"finds {plan}"
    if plan.goal == other.goal:
        return f"finds a plan of {plan.cost_text}"
    return f"chooses {plan.goal} ({plan.cost_text})"

from dataclasses import replace

import goap
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.history.moment import Moment
from goap.search.problem import WhatIf
from studio.models.rows import value_text
from studio.models.variants import context_for, planned_cost, step_costs


def errand():
    builder = goap.DomainBuilder("errand")
    builder.target("At")
    builder.fact("Sacks", 0)
    builder.targets("Place", goap.Target("mill", (3, 4)), goap.Target("home", (0, 0)))
    builder.action("Walk", target="Place", effects="At = target", cost="1 + distance(At, target)")
    weight = goap.computed(lambda state: 2 + state["Sacks"], reads=["Sacks"])
    builder.action("Lift", requires="At == mill", effects="Sacks += 1", cost=weight)
    builder.goal("Fetch", wants=["Sacks == 2", "At == home"])
    return Moment.of(WhatIf().apply(builder.build()).start_selection())


def test_a_step_costs_what_the_plan_paid_for_it_wherever_the_agent_is_now():
    moment = errand()
    assert step_costs(moment) == [6, 2, 3, 6]
    lift = GraphNode(NodeKind.ACTION, "Lift")
    assert [planned_cost(replace(moment, position=done), lift) for done in (0, 2, 4)] == [2, 3, 3]


def test_a_games_callable_gives_only_what_the_game_answered():
    moment = replace(errand(), agent="miller")
    cost, context = moment.domain.actions["Lift"].cost, context_for(moment, None)
    states = (moment.state.replace({"Sacks": sacks}) for sacks in (1, 40))
    assert [value_text(cost, state, context) for state in states] == ["3", "?"]

import json
from dataclasses import replace

import pytest

import goap
from goap import events
from goap.simulation.headless import HeadlessSimulation
from tests.support.random_worlds import random_world
from tests.support.seeds import seeds

WOOD = """
name: wood
facts: {Logs: 0}
targets:
  Tree: {ash: {position: [4, 0], logs: 1}, oak: {position: [4, 8], logs: 2}}
actions:
  Fell: {target: Tree, go: true, requires: target.logs >= 1, effects: [target.logs -= 1, Logs += 1]}
goals: {Stock: {wants: Logs >= start(Logs) + 1}}
"""


def simulate(seconds, source=WOOD, agents=1):
    simulation, log = HeadlessSimulation(goap.loads(source), agents=agents), []
    simulation.crowd.subscribe(log.append)
    simulation.run(seconds)
    return simulation, log


def changes(log):
    return [(e.t, e.target, e.attributes["logs"]) for e in log if type(e) is events.TargetChanged]


def test_travel_takes_its_distance_over_the_speed_and_effects_are_stored():
    simulation, log = simulate(20)
    assert changes(log) == [(2, "ash", 0), (5, "oak", 1), (6, "oak", 0)]
    assert simulation.crowd.agents["wood 1"].position == (4, 8)


def test_agents_see_each_others_effects_so_no_log_is_taken_twice():
    simulation, _ = simulate(20, agents=5)
    assert sum(agent.facts["Logs"] for agent in simulation.crowd.agents.values()) == 3


def test_markers_show_the_targets_and_the_agent_on_its_way():
    simulation, _ = simulate(0.5)
    *trees, agent = simulation.markers()
    assert [tree.label for tree in trees] == ["ash", "oak"]
    assert (agent.position, agent.target) == (pytest.approx((2, 0)), (4, 0))


@pytest.mark.parametrize(("saved_at", "left"), [(0, 3), (3, 2)])
def test_attributes_and_positions_are_restored(saved_at, left):
    first, _ = simulate(saved_at)
    second, log = simulate(10)
    second.crowd.restore(json.loads(json.dumps(first.crowd.save())))
    assert second.crowd.agents["wood 1"].position == first.crowd.agents["wood 1"].position
    log.clear()
    second.run(30)
    assert len(changes(log)) == left


def test_damaged_attributes_are_refused():
    simulation, _ = simulate(3)
    with pytest.raises(goap.GoapError, match="not saved attributes"):
        simulation.crowd.restore(simulation.crowd.save() | {"(listed targets)": {"Tree": 3}})


def test_attributes_and_positions_survive_a_reload():
    simulation, log = simulate(3)
    simulation.crowd.reload(goap.loads(WOOD.replace("go: true", "go: true, cost: 2")))
    simulation.run(20)
    assert changes(log) == [(2, "ash", 0), (5, "oak", 1), (6, "oak", 0)]


def test_stored_value_that_no_longer_fits_gives_way_to_the_listed_one():
    simulation, log = simulate(3)
    edited = WOOD.replace("logs: 1", "logs: true").replace("logs: 2", "logs: false")
    edited = edited.replace("target.logs >= 1", "target.logs")
    simulation.crowd.reload(goap.loads(edited.replace("target.logs -= 1", "not target.logs")))
    simulation.run(20)
    assert [change[1:] for change in changes(log)] == [("ash", 0), ("ash", False)]


@pytest.mark.parametrize("seed", seeds(60))
def test_lone_agent_carries_out_its_first_plan_as_the_planner_predicted(seed):
    domain = replace(random_world(seed), travel=goap.Travel(speed=100, reach=0))
    actions = {name: replace(action, recheck=False) for name, action in domain.actions.items()}
    simulation, log = HeadlessSimulation(replace(domain, actions=actions)), []
    simulation.crowd.subscribe(log.append)
    simulation.run(0)
    [agent] = simulation.crowd.agents.values()
    plan, ends = agent.plan, events.PlanCompleted | events.PlanInvalidated | events.CallableFailed
    while plan and not any(isinstance(event, ends) for event in log):
        simulation.crowd.tick(0.25)
    for end in [event for event in log if isinstance(event, ends)][:1]:
        assert type(end) is events.PlanCompleted or end.reason == "higher_priority_goal"
        done = [event.action for event in log if type(event) is events.ActionSucceeded]
        assert agent.facts.state.row == goap.replay(domain, done).states[-1].row

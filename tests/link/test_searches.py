"""Every search that a game ran can be run again from what its link sends."""

import random

import goap
from goap.simulation.demos.village import Village
from tests.support.games import timed
from tests.support.linked import Linked


def assert_all_rerun(client):
    """Gives the rows that were searched."""
    rows = []
    for moment in client.history.decisions()[1]:
        for row in (row for row in moment.decision.rows if row.plan is not None):
            record = moment.choice.searches[row.goal]
            search = record.rerun(moment.domain)
            assert record.matches(search.run())
            assert (record.result.cost, record.result.expanded) == (
                row.plan.cost,
                row.plan.expanded,
            )
            assert search.trace.callbacks.answers == record.answers
            rows.append((row, record))
    return rows


def test_village():
    village = Village(2)
    with Linked(village.crowd, village) as game:
        client = game.attach()
        game.until(lambda: client.history.decisions()[0] > 2, dt=0.25)
    assert len(assert_all_rerun(client)) > 6


def forest():
    def reachable(state, owner, target):
        return target.name != owner.fenced

    def effort(state, owner, target):
        return owner.luck.choice([1.5, 2.25, float("inf")]) + state["Wood"]

    builder = goap.DomainBuilder("forest")
    wood = builder.fact("Wood", 0, max=99)
    builder.action(
        "Chop",
        target="Tree",
        requires=reachable,
        effects=wood.add(1),
        cost=goap.computed(effort, reads=[wood]),
    )
    builder.action("Pick", target="Tree", effects=wood.add(1), cost="5 + target.distance")
    builder.goal("Stock", wants="Wood >= start(Wood) + 3")
    brain = goap.Brain(builder.build())
    brain.behaviour("*")(timed)
    brain.provider("Tree")(lambda owner: owner.trees)
    return brain


class Forester:
    def __init__(self, seed):
        self.luck, self.fenced = random.Random(seed), "tree 1"
        self.position = self.luck.random(), self.luck.random()
        self.trees = [goap.Target(f"tree {n}", (self.luck.random(), n)) for n in range(3 + seed)]


def test_callables_targets_and_cache_hits_in_a_game_with_several_domains():
    crowd, brain = goap.Crowd(), forest()
    cutters = goap.Brain(goap.sample("woodcutter"))
    cutters.behaviour("*")(timed)
    pickers = goap.Brain(
        goap.loads("""
        facts: {Full: false}
        actions: {Pick: {target: Bush, effects: Full, cost: 1 + target.distance}}
        goals: {Eat: {wants: Full, then: not Full}}
        """)
    )
    pickers.behaviour("*")(timed)
    pickers.provider("Bush")(lambda name: [goap.Target(name, (1 / 3, 0))])
    with Linked(crowd) as game:
        for seed in range(3):
            crowd.add(brain, Forester(seed))
            crowd.add(cutters, None)
            crowd.add(pickers, f"bush {seed}")
        client = game.attach()
        game.until(lambda: crowd.time > 1.5, dt=0.1)
        client.replan()
        game.settle(client)
        client.push_domain(client.history.moment("forest 1").domain)
        assert game.settle(client) is None
        game.until(lambda: client.history.now > 4, dt=0.1)
    rows = assert_all_rerun(client)
    assert any(record.candidates for _, record in rows)
    assert any(row.cached for row, _ in rows)
    assert any(record.answers and record.start for _, record in rows)
    assert not list(client.history.events(kind=goap.events.CallableFailed))

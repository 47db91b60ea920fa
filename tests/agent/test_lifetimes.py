"""A crowd keeps nothing alive for agents and brains that are gone."""

import gc
import weakref

import goap
from goap.expr.terms import Term
from goap.search.record import SearchRecord
from tests.support.games import Game, timed

CLIMB = """
facts: {Height: 0}
actions: {Climb: {effects: Height += 1}}
goals: {Summit: {wants: Height >= 3}}
"""


def alive(type_):
    gc.collect()
    return sum(isinstance(each, type_) for each in gc.get_objects())


def test_nothing_stays_of_the_goals_of_removed_agents():
    game = Game(CLIMB)

    def visit(heights):
        for height in heights:
            agent = game.crowd.add(game.brain, None)
            agent.add_goal("Visit", wants=f"Height >= {height}", priority=99)
            game.tick()
            assert agent.goal == "Visit"
            game.crowd.remove(agent)
            game.log.clear()
        return alive(goap.Domain | Term | SearchRecord)

    visit([4, 5])
    before = visit([6])
    visit(range(7, 37))
    assert visit([37]) < before + 10


def test_agents_with_the_same_goal_share_its_domain():
    game = Game(CLIMB)
    other = game.crowd.add(game.brain, None)
    for agent in (game.agent, other):
        agent.add_goal("Visit", wants="Height >= 9")
    assert game.agent.domain is other.domain


def test_brain_goes_with_its_last_agent_and_until_then_can_be_reloaded():
    crowd, brain = goap.Crowd(), goap.Brain(goap.loads(CLIMB))
    brain.behaviour("*")(timed)
    agent, first = crowd.add(brain, None), weakref.ref(brain.domain)
    del brain
    for height in (5, 7):
        gc.collect()
        crowd.reload(goap.loads(CLIMB.replace("3", str(height))))
        crowd.tick(0.1)
        assert len(agent.plan.steps) == height
    crowd.remove(agent)
    del agent
    gc.collect()
    assert first() is None

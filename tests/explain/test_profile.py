import goap
from goap import Heuristic, Options, Search
from goap.explain.profile import profile_search

# Fiddling is never needed, but it is cheap, and the dial can matter to Leap.
CLUTTERED = goap.loads(
    """
    facts:
      At: {type: int, min: 0, max: 20, initial: 0}
      Dial: {type: int, min: 0, max: 39, initial: 0}
    actions:
      Walk: {requires: Dial == 0, effects: At += 1}
      Fiddle: {effects: Dial += 1, cost: 0.01}
      Leap: {requires: Dial == 39, effects: At += 2, cost: 50}
    goals: {Arrive: {wants: At == 20}}
    """,
    "cluttered.yaml",
)


def profile(domain, goal, options):
    search = Search(domain, domain.initial, goal, options)
    plan = search.run()
    return profile_search([search.trace], plan), search


def test_it_names_the_fact_and_the_action_that_make_a_search_large():
    found, search = profile(CLUTTERED, "Arrive", Options(Heuristic.BLIND))
    assert sum(load.generated for load in found.actions) == len(search.trace) - 1
    assert sum(load.expanded for load in found.actions) == search.expanded - 1
    assert [(load.action, load.in_plan) for load in found.actions[:1]] == [("Fiddle", 0)]
    dial = found.facts[0]
    assert (dial.fact, dial.values, round(dial.factor)) == ("Dial", 40, 38)
    advice = list(found.advice())
    assert advice[0].startswith(f"Dial multiplies the states by {dial.factor:.1f}. It takes 40 ")
    assert advice[-1].startswith("Fiddle makes 9")


def test_a_small_search_needs_no_change_in_either_direction():
    for backward in (False, True):
        found, _ = profile(goap.sample("woodcutter"), "Deliver", Options(backward=backward))
        assert "HasAxe" in {fact.fact for fact in found.facts}
        assert list(found.advice()) == ["This search is small: there is nothing to gain."]

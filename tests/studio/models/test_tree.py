import pytest

from goap.formats.files import loads
from goap.search.options import Heuristic, Options
from goap.search.search import Search
from studio.models.tree import Standing, Step, Tree

# Taxi is replaced by two walks, and Gamble leads to a dead end.
TRIP = loads(
    """
    facts: {At: {type: int, min: 0, max: 4, initial: 0}, Solvent: true}
    actions:
      Taxi: {requires: At == 0, effects: At = 2, cost: 9}
      Gamble: {requires: Solvent, effects: [not Solvent, At += 1]}
      Walk: {effects: At += 1, cost: 2}
    goals: {Arrive: {wants: [At == 4, Solvent]}}
    """,
    "trip.yaml",
)


@pytest.mark.parametrize("heuristic", [Heuristic.BLIND, Heuristic.HMAX])
def test_a_step_of_the_finished_search_equals_a_search_stopped_there(heuristic):
    whole, stopped = (Search(TRIP, TRIP.initial, "Arrive", Options(heuristic)) for _ in range(2))
    whole.run()
    tree, seen = Tree(whole), set()
    for number in range(whole.expanded + 1):
        step, trace = Step(tree, number), stopped.trace
        closed = {trace.expansion(n).node for n in range(1, number + 1)}
        nodes = [trace.node(n) for n in range(len(trace)) if n not in closed]
        waiting = [n for n in nodes if n.replaced_by is None and n.h != float("inf")]
        assert list(step.open) == [n.id for n in sorted(waiting, key=lambda n: (n.f, n.h, n.id))]
        assert tree.open_sizes[number] == len(waiting)
        assert tree.state(step.node) == trace.state(step.node)
        seen.update(map(step.standing, range(step.size)))
        stopped.advance(1)
    assert Standing.REPLACED in seen
    assert Standing.DEAD_END in seen or heuristic is Heuristic.BLIND

from goap.explain.steps import PlanChange, plan_changes
from goap.search.trace import SearchNode


def path(*moves):
    """Each move is an action, its repeats, and their cost."""
    nodes = [SearchNode(0, None, None, 0, 0, None)]
    for action, repeats, cost in moves:
        nodes.append(
            SearchNode(len(nodes), len(nodes) - 1, action, nodes[-1].g + cost, 0, None, repeats)
        )
    return nodes


def test_it_tells_what_was_dropped_added_moved_and_made_cheaper():
    old = path(("Dig", 2, 2), ("Walk", 1, 9), ("Chop", 8, 8), ("Saw", 1, 1), ("Nap", 3, 12))
    new = path(("Walk", 1, 7), ("Chop", 8, 8), ("Saw", 1, 1), ("Dig", 2, 2), ("Eat", 1, 1))
    assert plan_changes(old, new) == [
        PlanChange("Nap", -3, 0, 12),
        PlanChange("Walk", 0, 0, 2),
        PlanChange("Eat", 1, 0, -1),
        PlanChange("Dig", 0, 2, 0),
    ]


def test_repeats_are_the_same_whether_taken_at_once_or_one_by_one():
    assert plan_changes(path(("Chop", 3, 3)), path(("Chop", 2, 2), ("Chop", 1, 1))) == []

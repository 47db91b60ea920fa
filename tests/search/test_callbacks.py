"""Python callables inside a search."""

import json

import pytest

import goap
from goap import Options, Search
from goap.formats.document import from_document, to_document
from goap.model.state import Context
from goap.search.record import SearchRecord
from tests.support.records import round_trip

pytestmark = pytest.mark.parametrize("reference", [False, True])


def climb(*, requires=True, cost=1, effect=None):
    builder = goap.DomainBuilder("climb")
    height = builder.fact("Height", 0)
    rope = builder.fact("Rope", False)
    at = builder.target("At")
    builder.action("FetchRope", effects=rope.set(True))
    effects = [height.add(1), *([at.set(effect)] if effect else [])]
    builder.action("Climb", requires=requires, effects=effects, cost=cost)
    builder.goal("Top", wants=[height >= 3, at != "ledge2"])
    return builder.build()


def begin(domain, reference, owner=None):
    return Search(domain, domain.initial, "Top", Options(reference=reference), Context(owner))


def test_a_callable_is_asked_once_for_each_combination_of_what_it_reads(reference):
    asked = []

    def roped(state, owner):
        asked.append((state["Rope"], owner))
        return state["Rope"]

    plan = begin(climb(requires=goap.computed(roped, reads=["Rope"])), reference, "Ada").run()
    assert plan.steps == ("FetchRope", "Climb", "Climb", "Climb")
    assert asked == [(False, "Ada"), (True, "Ada")]


def test_a_callable_that_declares_nothing_keeps_every_fact_in_the_search(reference):
    search = begin(climb(cost=lambda state: 1 if state["Rope"] else 5), reference)
    assert (search.run().cost, search.set_aside) == (4, ((), ()))


def test_an_infinite_cost_makes_the_action_unavailable(reference):
    search = begin(climb(cost=lambda state: 1 if state["Rope"] else float("inf")), reference)
    assert search.run().steps[0] == "FetchRope"


def test_a_callable_may_name_targets_that_the_domain_has_never_heard_of(reference):
    search = begin(climb(effect=lambda state: f"ledge{state['Height']}"), reference)
    assert search.run().steps == ("Climb",) * 4


@pytest.mark.parametrize(
    ("cost", "cause"),
    [
        (lambda state: 1 / (1 - state["Height"]), "ZeroDivisionError.*Height=1"),
        (lambda: "dear", "is a float, so it cannot be 'dear'"),
        (goap.computed(lambda state: state["Height"], reads=["Rope"]), "'Height' is not among"),
    ],
)
def test_a_faulty_callable_is_reported_with_its_action_and_state(reference, cost, cause):
    search = begin(climb(cost=cost), reference)
    with pytest.raises(goap.CallbackError, match=f"action 'Climb': .*{cause}"):
        search.run()
    with pytest.raises(goap.CancelledError):
        search.run()


def test_a_record_repeats_the_search_where_the_callables_are_not(reference):
    domain = climb(cost=lambda state: 1 if state["Rope"] else float("inf"))
    original = begin(domain, reference)
    original.run()
    document = json.loads(json.dumps(to_document(domain), allow_nan=False))
    record = round_trip(SearchRecord.of(original))
    again = record.rerun(from_document(document))
    assert record.matches(again.run())
    assert again.trace.columns() == original.trace.columns()

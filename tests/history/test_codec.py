import gc
import math
import weakref
from dataclasses import replace

import pytest

import goap
from goap.agent.events import AgentSnapshot
from goap.history.codec import Decoder, Encoder
from goap.search.record import SearchRecord
from tests.support.records import encode_record, round_trip


@pytest.fixture
def record():
    domain = goap.sample("woodcutter")
    search = goap.Search(domain, domain.initial, "Deliver")
    search.run()
    return SearchRecord.of(search)


def test_an_answer_of_any_size_comes_back(record):
    answers = {("risk", (1,)): 1.7e308, ("risk", (2,)): math.inf, ("seen", ("a", None)): True}
    assert round_trip(replace(record, answers=answers)).answers == answers


def test_a_search_that_had_not_ended_comes_back_with_no_result(record):
    assert round_trip(record).result == record.result
    assert round_trip(replace(record, result=None)).result is None


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"heuristic": "psychic"}, "decided.searches.G.heuristic cannot be 'psychic'"),
        ({"max_depth": -1}, "decided.searches.G.max_depth cannot be -1"),
        ({"state": {"Energy": [1]}}, "decided.searches.G.state.Energy cannot be [1]"),
        ({"answers": [["risk", [], [2]]]}, "decided.searches.G.answers cannot be [2]"),
        ({"answers": [["risk", []]]}, "decided.searches.G.answers cannot be ['risk', []]"),
        ({"result": {}}, "decided.searches.G.result lacks 'status'"),
        ({"seats": [2, 1]}, "the search of G has `seats` but lacks 'scene'"),
        ({"like": "H"}, "the search of G is `like` one that has not come before it"),
    ],
)
def test_a_damaged_search_record_is_refused_with_the_place(record, damage, message):
    data = encode_record(record)
    data["searches"]["G"] |= damage
    with pytest.raises(goap.GoapError) as error:
        Decoder().event(data)
    assert str(error.value) == message


def test_an_encoder_keeps_no_replaced_domain_alive_and_never_reuses_its_number():
    encoder, decoder, alive = Encoder(), Decoder(), []
    for number in range(20):
        domain = goap.loads(f"name: v{number}")
        snapshot = AgentSnapshot(0, "Ada", domain, {})
        sent = [decoder.event(encoder.encode(snapshot)).domain.name for _ in range(2)]
        assert sent == [domain.name] * 2
        alive.append(weakref.ref(domain))
        gc.collect(0)
    gc.collect()
    assert not any(each() for each in alive[:-1])

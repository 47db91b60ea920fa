"""What expressions mean, in the model and in both kernels."""

import json

import pytest

import goap
from goap.expr.printer import to_source
from goap.expr.values import UndefinedError

FACTS = {
    "Yes1": True,
    "No1": False,
    "Seven": 7,
    "Big": 2**63 - 1,
    "Tenth": 0.1,
    "Gap": {"type": "int", "optional": True},
    "Alert": {"values": ["Calm", "Wary", "None"], "initial": "Wary", "optional": True},
    "At": {"type": "target", "initial": "oak"},
    "two words": 2,
}
UNDEFINED = "undefined"


def domain_with(**action):
    actions = {"Try": {"effects": "Done", **action}}
    document = {
        "facts": FACTS | {"Done": False},
        "actions": actions,
        "goals": {"G": {"wants": "Done"}},
    }
    return goap.loads(json.dumps(document), "test.json")


CONDITIONS = [
    ("1 < Seven <= 7", True),
    ("1 < Seven < 7", False),
    ("Yes1 and not No1 or No1", True),
    ("!No1 && (Yes1 || No1) && Seven = 7 && Seven ≥ 7", True),
    ("TRUE and not False", True),
    ("Seven / 2 == 3.5 and Seven // 2 == 3 and -Seven // 2 == -4", True),
    ("-Seven % 3 == 2 and Seven % -3 == -2 and -Seven % 2.5 == 0.5", True),
    ("2 + Seven * 2 - 1 - 1 == 14 and Seven - (2 - 1) == 6", True),
    ("Tenth + Tenth + Tenth == 0.3", True),
    ("Tenth * 3 > 0.3", False),
    ("Seven == 7.0 and Seven > 6.5f and Seven != 7.000001", True),
    ("(1 if No1 else Seven if Yes1 else 3) == 7", True),
    ("Seven in (1, 7) and Alert not in (Calm, None)", True),
    ("min(Seven, 3, 4) + max(Seven, 8) + abs(-Seven) + clamp(Seven, 0, 5) == 23", True),
    ("hypot(Seven - 4, 4) == 5", True),
    ("curve(Seven, (0, 1), (14, 3)) == 2", True),
    ("curve(-Seven, (0, 1), (1, 3)) + curve(Seven, (0, 1), (1, 3)) == 4", True),
    ("Calm < Alert and Alert < None and Alert is not none", True),
    ("At == oak and At != elm and At is not none", True),
    ("`two words` == 2", True),
    ("Gap is none and Gap == none and Gap != 0", True),
    ("Gap < 1 or Gap >= 1 or Seven > Gap", False),
    ("not Gap < 1", True),
    ("Gap + 1 > 0", UNDEFINED),
    ("not 1 / (Seven - 7) > 0", UNDEFINED),
    ("Yes1 or 1 / (Seven - 7) > 0", True),
    ("Big + 1 > 0", UNDEFINED),
    ("Big * -2 < 0", UNDEFINED),
    ("Big - 1 < Big", True),
    ("Tenth * 1e308 * 100 > 0", UNDEFINED),
]


@pytest.mark.parametrize(("source", "expected"), CONDITIONS)
def test_a_condition_means_the_same_everywhere(source, expected):
    domain = domain_with(requires=source)
    try:
        found = all(domain.initial.evaluate(term) for term in domain.actions["Try"].requires)
    except UndefinedError:
        found = UNDEFINED
    assert found == expected
    for reference in (False, True):
        options = goap.Options(goap.Heuristic.BLIND, reference=reference)
        assert bool(goap.Search(domain, domain.initial, "G", options).run()) == (expected is True)


@pytest.mark.parametrize(("source", "_"), CONDITIONS)
def test_a_printed_condition_parses_to_the_same_tree(source, _):
    terms = domain_with(requires=source).actions["Try"].requires
    assert (
        domain_with(requires=[to_source(term) for term in terms]).actions["Try"].requires == terms
    )


@pytest.mark.parametrize(
    ("cost", "expected"),
    [
        ("Seven / 3", 2.333333),
        (0, 0.01),
        ("-Seven", 0.01),
        ("Gap", None),
        ("Seven / 0", None),
        ("1e999", None),
        ("-1e999", None),
        ("Big", None),
    ],
)
def test_a_cost_is_rounded_floored_or_unavailable(cost, expected):
    domain = domain_with(cost=cost)
    for reference in (False, True):
        search = goap.Search(domain, domain.initial, "G", goap.Options(reference=reference))
        assert search.run().cost == expected
    assert goap.replay(domain, ["Try"]).valid == (expected is not None)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"requires": "Seven"}, "a condition must be true or false, but 'Seven' is an int"),
        ({"requires": "Sevn > 1"}, "unknown fact 'Sevn'; did you mean 'Seven'?"),
        ({"requires": "Alert == Clam"}, "unknown value 'Clam'; did you mean 'Calm'?"),
        ({"requires": "Alert == 1"}, "but '1' is an int"),
        ({"requires": "At < oak"}, "'<' compares numbers or an enum's values"),
        ({"requires": "Yes1 + 1 > 0"}, "a number is needed here"),
        ({"requires": "Seven >"}, "expected a value but found the end"),
        ({"requires": "two wrods > 1"}, "did you mean 'two words'"),
        ({"requires": "sqrt(Seven) > 1"}, "unknown function 'sqrt'"),
        ({"requires": "__import__('os') > 1"}, "unknown function '__import__'"),
        ({"requires": "clamp(Seven, 1) > 1"}, "clamp() takes 3 arguments, not 2"),
        ({"requires": "curve(Seven, (1, 1), (1, 2)) > 1"}, "must have rising x"),
        ({"requires": "Seven > start(Seven)"}, "start() can only be used in a goal"),
        ({"requires": "(" * 500 + "Yes1" + ")" * 500}, "nested more than 40 deep"),
        ({"cost": " + ".join("1" * 3000)}, "more than 100 operators deep"),
        ({"effects": "Seven == 1"}, "'==' compares; an effect assigns"),
        ({"effects": "Seven < 2"}, "expected =, +=, -= or *="),
        ({"effects": "Seven *= 0.5"}, "'Seven' is an int, and '0.5' can be a fraction"),
        ({"effects": "Seven = none"}, "it is not optional"),
        ({"effects": "Seven"}, "'Seven' is an int, but 'true' is a bool"),
        ({"effects": ["Seven += 1", "Seven = 2"]}, "two effects change 'Seven'"),
    ],
)
def test_a_wrong_expression_is_refused_with_its_cause(action, message):
    with pytest.raises(goap.DomainError) as refusal:
        domain_with(**action)
    assert message in str(refusal.value)
    assert str(refusal.value).startswith("test.json:1:")

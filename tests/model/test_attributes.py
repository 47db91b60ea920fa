"""Effects on a target's attributes, and attributes that are read through a target fact."""

import pytest

import goap
from goap.expr.printer import to_source
from goap.expr.terms import Ref, TargetRead, leaves
from goap.expr.values import BOOL, FLOAT, INT, TARGET, Kind, Type
from goap.formats.document import diff_domains, from_document, to_document
from goap.formats.writer import dumps

FACTS = """
facts:
  Load: 0
  Holding: {type: target}
  Ore: {values: [iron, gold]}
"""
YARD = f"""{FACTS}
targets:
  Crate: {{red: {{weight: 2, lifted: false, state: shut}}}}
actions:
  Lift:
    target: Crate
    requires: not target.lifted
    effects: [Holding = target, target.lifted]
  Open: {{target: Crate, effects: [target.state = shot, target.weight -= 1]}}
  Stow: {{effects: Load += Holding.weight}}
goals:
  Fill: {{wants: Load >= 2, priority: Holding.distance}}
"""
DOMAIN = goap.loads(YARD)
ORE = Type(Kind.ENUM, ("iron", "gold"))


def types_of(domain, attribute):
    found = (leaf for each in domain.actions_and_goals for t in each.terms for leaf in leaves(t))
    return {leaf.type for leaf in found if getattr(leaf, "attribute", "") == attribute}


def with_actions(*actions, targets=""):
    lines = (f"  A{n}: {{target: Crate, {keys}}}\n" for n, keys in enumerate(actions))
    return goap.loads(f"{FACTS}\ntargets: {{{targets}}}\nactions:\n{''.join(lines)}")


def test_effects_on_attributes_are_kept_apart_from_those_on_facts():
    lift, open_ = DOMAIN.actions["Lift"], DOMAIN.actions["Open"]
    assert [*map(to_source, lift.effects)] == ["Holding = target"]
    assert [*map(to_source, lift.changes)] == ["target.lifted = true"]
    assert open_.effects == ()
    assert [to_source(each.result) for each in open_.changes] == ["shot", "target.weight - 1"]
    assert [each.result.type for each in open_.changes] == [TARGET, INT]


def test_attribute_of_a_fact_reads_that_fact():
    holding = Ref("Holding", type=TARGET)
    assert DOMAIN.actions["Stow"].effects[0].value == TargetRead(
        "Holding.weight", ("Holding",), attribute="weight", ends=(holding,), type=INT
    )
    assert DOMAIN.goals["Fill"].priority.type == FLOAT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[Holding = target, target.lifted]", "{target.lifted: yes, Holding: target}"),
        ("[Holding = target, target.lifted]", "[target.lifted = true, Holding = target]"),
        ("target.weight -= 1", "target.weight--"),
        ("target.state = shot", "{target.state: shot}"),
        ("target.state = shot", "target.`state` = 'shot'"),
        ("Holding.distance", "Holding.Distance"),
    ],
)
def test_other_spellings_give_the_same_domain(old, new):
    assert goap.loads(YARD.replace(old, new)) == DOMAIN


def test_mapping_of_conditions_takes_attributes():
    mapping = with_actions("requires: {Holding.weight: 2, target.lit: false}, effects: target.lit")
    listed = "requires: [Holding.weight == 2, target.lit == false], effects: target.lit"
    assert mapping == with_actions(listed)


def test_fact_with_a_dot_in_its_name_stays_a_fact():
    domain = goap.loads("facts: {target.seen: false}\nactions: {A: {effects: {target.seen: true}}}")
    assert domain.actions["A"].effects[0].fact.name == "target.seen"


@pytest.mark.parametrize("file", ["yard.yaml", "yard.json"])
def test_written_domain_loads_as_the_same(file):
    assert goap.loads(dumps(DOMAIN, file), file) == DOMAIN == from_document(to_document(DOMAIN))


def test_odd_names_are_written_so_that_they_load():
    builder = goap.DomainBuilder("odd")
    held, lid = builder.target("my hand's"), goap.TARGET.attribute("not open")
    builder.action("A", target="Box", effects=lid.set("my hand's"), cost=held.attribute("in"))
    domain = builder.build()
    assert goap.loads(dumps(domain, "odd.yaml")) == domain


def test_edited_change_shows_in_a_diff():
    edited = goap.loads(YARD.replace("-= 1", "-= 2"))
    assert str(diff_domains(DOMAIN, edited)) == "changes Open"


def test_builder_says_the_same_as_the_file():
    builder = goap.DomainBuilder("domain")
    load, holding = builder.fact("Load", 0), builder.target("Holding")
    builder.enum("Ore", ["iron", "gold"])
    builder.targets("Crate", goap.Target("red", weight=2, lifted=False, state="shut"))
    lifted, state, weight = map(goap.TARGET.attribute, ("lifted", "state", "weight"))
    builder.action(
        "Lift", target="Crate", requires=~lifted, effects={holding: goap.TARGET, lifted: True}
    )
    builder.action("Open", target="Crate", effects=[state.set("shot"), weight.subtract(1)])
    builder.action("Stow", effects=load.add(holding.attribute("weight")))
    builder.goal("Fill", wants=load >= 2, priority=holding.attribute("distance"))
    assert builder.build() == DOMAIN


def test_builder_names_a_misplaced_effect():
    builder = goap.DomainBuilder("yard")
    holding, lit = builder.target("Holding"), goap.TARGET.attribute("lit")
    builder.action("A", target="Lamp", then=lit.set(True), requires=[lit.set(True)])
    builder.action("B", effects=holding.attribute("fuel").add(1))
    builder.belief("Bright", holding.attribute("lit"))
    with pytest.raises(goap.DomainError) as raised:
        builder.build()
    assert [problem.message.split(";")[0].split(",")[0] for problem in raised.value.problems] == [
        "action 'A': only an action's `effects` can change an attribute",
        "action 'A': an effect on 'target.lit' stands where a value is needed",
        "fact 'Bright': only an action or a goal can read an attribute",
        "action 'B': an action can change only its own `target`",
    ]


def test_included_domain_keeps_its_changes():
    builder = goap.DomainBuilder("port")
    builder.include(DOMAIN)
    for name, action in builder.build().actions.items():
        assert action.terms == DOMAIN.actions[name].terms


def test_template_fills_slots_in_changes_and_a_use_replaces_them():
    domain = goap.loads(f"""{FACTS}
templates:
  Pour: {{slots: [Jug], target: Pot, go: true, effects: target.water += Jug.water}}
actions:
  Water: {{use: Pour, with: {{Jug: Holding}}}}
  Spill: {{use: Pour, with: {{Jug: Holding}}, go: false, effects: Load = 0}}
  Wait: {{use: Pour, with: {{Jug: Holding}}, effects: []}}
""")
    water, spill, wait = domain.actions.values()
    assert [*map(to_source, water.changes)] == ["target.water += Holding.water"]
    assert water.changes[0].value.reads == ("Holding",)
    assert (water.go, spill.go, spill.changes, wait.changes) == (True, False, (), ())
    assert goap.loads(dumps(domain, "d.yaml")) == domain


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        (["effects: not target.x"], BOOL),
        (["effects: target.x = yes"], BOOL),
        (["requires: Holding.x"], BOOL),
        (["effects: target.x -= 1"], FLOAT),
        (["effects: target.x = 3", "requires: Load == target.x"], FLOAT),
        (["requires: Holding.x > Holding.y"], FLOAT),
        (["effects: target.x = target.x - 1", "effects: Load += 2 * target.x"], INT),
        (["effects: Load += 2 if Holding.x > 0.5 else 1"], FLOAT),
        (["effects: target.x = felled", "requires: standing == target.x"], TARGET),
        (["effects: target.x = Holding"], TARGET),
        (["effects: target.x = hot if Load > 1 else cold"], TARGET),
        (["requires: target.x == Holding.y", "requires: Holding.y == Holding.z",
          "requires: Holding.z == red", "requires: Holding.x is not none"], TARGET),
        (["requires: target.x == gold", "effects: Ore = Holding.x"], ORE),
    ],
)  # fmt: skip
def test_uses_decide_the_type_in_any_order(actions, order, expected):
    domain = with_actions(*actions[::order])
    assert types_of(domain, "x") == {expected}
    assert from_document(to_document(domain)) == domain


@pytest.mark.parametrize(
    ("targets", "actions", "expected"),
    [
        ("Crate: {a: {x: 3}}", ["effects: target.x -= 1"], INT),
        ("Crate: {a: {x: 3}}, Pot: {b: {x: 0.5}}", ["effects: target.x -= 1"], FLOAT),
        ("Crate: {a: {x: 3}}", ["cost: target.x", "effects: target.x -= 0.5"], FLOAT),
        ("Crate: {a: {x: 3, y: 1}}", ["effects: [target.x = target.y, target.y /= 2]"], FLOAT),
        ("Crate: {}, Pot: {b: {x: 1}}", ["effects: target.x += 1"], INT),
        ("Crate: {a: {x: idle}}", ["effects: target.x = off"], TARGET),
        ("Crate: {a: {x: iron}}", ["requires: target.x == Ore, effects: target.x = gold"], ORE),
    ],
)
def test_listed_candidates_decide_the_type(targets, actions, expected):
    assert types_of(with_actions(*actions, targets=targets), "x") == {expected}


def test_attribute_that_is_only_read_may_differ_between_kinds():
    domain = goap.loads("""
targets: {Tree: {oak: {size: 2}}, Door: {gate: {size: wide}}}
actions:
  Fell: {target: Tree, cost: target.size}
  Enter: {target: Door, requires: target.size == wide}
""")
    assert types_of(domain, "size") == {INT, TARGET}


def test_word_that_is_close_to_a_targets_name_is_not_a_typo():
    keys = "requires: Holding.x != rod, effects: target.x = rid"
    assert types_of(with_actions(keys, targets="Crate: {red: {x: a}}"), "x") == {TARGET}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Open: {target: Crate, ", "Open: {", "only an action with a `target` can change"),
        ("target.state = shot", "target.weight = 1", "two effects change 'target.weight'"),
        ("target.state = shot", "target.position = 1", "cannot change a target's position"),
        ("target.state = shot", "target.Distance -= 1", "cannot change a target's distance"),
        ("target.state = shot", "Holding.state = a", "'Holding == target'.*'target.state'"),
        ("target.state = shot", "Load.state = a", "'Load' is an int, so it has no '.state'"),
        ("target.state = shot", "Target.state = a", "write 'target.state', in lower case"),
        ("target.state = shot", "target.stat = a", "unknown attribute 'stat'; did you mean"),
        ("target.state = shot", "target.state = none", "an attribute cannot be none"),
        ("target.state = shot", "target.state += 1", "used as a number here, but is a word"),
        ("target.state = shot", "target.lifted = 1", "'target.lifted' is a bool, but '1' is"),
        ("target.weight -= 1", "target.weight -= 0.5", "'Holding.weight' can be a fraction"),
        ("target.weight -= 1", "target.weight = Lod", "unknown fact 'Lod'; did you mean 'Load'"),
        ("Stow: {", "Stow: {then: target.lifted, ", "only an action's `effects` can change"),
        ("Fill: {", "Fill: {then: target.lifted, ", "only an action's `effects` can change"),
        ("goals:", "modes: {M: {on_enter: target.lifted}}\ngoals:", "only an action's `effects`"),
        ("goals:", "modes: {M: {on_enter: Load = Holding.weight}}\ngoals:", "only an action or"),
        ("goals:", "modes: {M: {transitions: {to: M, when: Holding.lifted}}}\ngoals:", "only an"),
        ("  Load: 0", "  Load: 0\n  Up: {belief: Holding.lifted}", "only an action or a goal"),
        ("Holding.weight", "Holding.wieght", "unknown attribute 'wieght'; did you mean 'weight'"),
        ("Holding.weight", "Holdin.weight", "unknown fact 'Holdin'; did you mean 'Holding'"),
        ("Holding.weight", "Holding.position", r"not a value; measure with distance\(Holding"),
        ("Holding.distance", '"distance(Holding.state, none)"', r"distance\(\) takes two"),
        ("actions:", "  Pot: {pan: {state: 3}}\nactions:", "Pot 'pan': 'state' is a word, so"),
        ("actions:", "  Pot: {pan: {weight: no}}\nactions:", "'weight' is an int, so it cannot"),
        ("actions:", "  Crate2: {}\nactions:\n  B: {effects: Ore = Holding.state}", "value 'shut'"),
        ("shut}}", "shut}, tan: {weight: 1, lifted: no}}", "Crate 'tan', .* needs a 'state'"),
    ],
)
def test_mistake_is_named_with_its_line(old, new, cause):
    with pytest.raises(goap.DomainError, match=rf"domain.yaml:\d+:\d+: .*{cause}"):
        goap.loads(YARD.replace(old, new))


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (["effects: target.x", "cost: target.x"], "used as a number here, but is a bool elsewhere"),
        (["effects: target.x = Lod", "cost: target.x"], "unknown fact 'Lod'; did you mean 'Load'"),
        (["requires: Holding.x >= Lod"], "unknown fact 'Lod'; did you mean 'Load'"),
        (["requires: target.x == Holding.x"], "the type of 'x' cannot be inferred"),
    ],
)
def test_unlisted_attribute_without_one_type_gives_one_error(actions, cause):
    with pytest.raises(goap.DomainError, match=rf"\Adomain.yaml:\d+:\d+: .*{cause}.*\Z"):
        with_actions(*actions)

from pathlib import Path

import pytest

import goap
from goap.editing.draft import Draft
from goap.editing.index import Index, Symbol
from goap.editing.refactoring import RENAMED_KINDS, delete, names_of, rename, what_would_break
from goap.editing.structure import NameKind
from tests.support.editing import assert_edit, draft_of

EVERY_KEY = Path(__file__).parents[1] / "formats" / "format1" / "every_key.yaml"
WOOD = Symbol(NameKind.FACT, "Wood")
# Each `@` is the fact `Wood`. A `Wood` that is written out is something else.
FACT_USES = {
    "expressions": "facts: {@: 0, Woods: 0}  # Wood\nactions:\n  Wood:\n    description: Wood\n"
    "    requires: [@>1&&!(@ == 3), NOT @ > 8 AND @ < 9;]\n    effects: {@: @ + Woods}\n"
    "    cost: >-  # Wood\n      1 +\n      @\ngoals: {G: {wants: '@ > start(@)'}}\n",
    "an enum's value": "facts: {@: 0, Load: {values: [Wood, Ore]}}\n"
    "scenarios: {s: {Load: Wood, @: 1}}\n"
    "actions: {A: {requires: Load == Wood and @ > 0, effects: {Load: Wood}, "
    "then: Load = Load.Wood}}",
    "a slot": "facts: {@: 0}\ntemplates: {T: {slots: [Wood], effects: Wood += 1}}\n"
    "actions: {A: {use: T, with: {Wood: @}, cost: Wood}}",
    "anchors": "facts: {@: 0}\nx-a: &Wood {requires: &b @ > 0}\n"
    "actions: {A: *Wood, B: {abort_when: *b}}",
    "escapes": 'facts:\n- name: @\n  max: 3\ngoals: {G: {wants: "\\x31 \\u2264 \\\n   @"}}',
    "a target fact": "facts: {@: {type: target}}\ntargets: {T: {t: {Wood: 1}}}\n"
    "actions: {A: {target: T, requires: [@.Wood > target.Wood, {@.Wood: 1}], "
    "cost: 'distance(@, t)'}}",
    "a world and a run": "facts: {@: 0}\nworld: {Wood: {every: 1, when: @ > 1, effects: @ -= 1}}\n"
    "tests: {t: {run: 9, at: {5: {@: 1}}, always: @ > 0, eventually: @ > 2}}",
    "callables and memory": "facts: {@: 0.0}\ncallables: {f: {reads: @, stand_in: @}}\n"
    "remember: {Wood: {seconds: 1, confidence: @}}",
}


@pytest.mark.parametrize("name", FACT_USES)
def test_a_fact_is_renamed_at_each_use_and_nowhere_else(name):
    assert_edit(
        FACT_USES[name].replace("@", "⟦Wood⟧«Log»"), lambda draft: rename(draft, WOOD, "Log")
    )


@pytest.mark.parametrize(
    ("new", "key", "use"),
    [
        ("Dry wood", "Dry wood", "Dry wood > 1"),
        ("true", '"true"', '"`true` > 1"'),
        ("a, b: c", '"a, b: c"', '"`a, b: c` > 1"'),
    ],
)
def test_a_name_gets_the_quotes_that_it_needs(new, key, use):
    layout = f"facts: {{⟦Wood⟧«{key}»: 0}}\ngoals: {{G: {{wants: ⟦Wood > 1⟧«{use}»}}}}"
    assert_edit(layout, lambda draft: rename(draft, WOOD, new))


def test_a_name_is_found_in_json_escapes_and_in_either_unicode_form():
    facts = '"facts": {"⟦Caf\\u00e9⟧«Tea»": 0}'
    layout = "{" + facts + ',\n"goals": {"G": {"wants": "1 \\u2264 ⟦Cafe\u0301⟧«Tea»"}}}'
    assert_edit(layout, lambda draft: rename(draft, Symbol(NameKind.FACT, "Café"), "Tea"), "d.json")


def test_a_value_is_renamed_for_its_own_enum_alone():
    text = """\
facts:
  Sky: {values: [Clear, NAME], initial: NAME}
  Sea: {values: [Clear, Rain]}
actions:
  A: {requires: {Sky: NAME, Sea: Rain}, effects: Sky = NAME if Sea == Rain else Clear}
  B: {requires: ["Sky in (Clear, NAME)", Sky != Sky.NAME, "'NAME' == Sky"], effects: Sea = Rain}
scenarios: {wet: {Sky: NAME, Sea: Rain}}
"""
    draft = draft_of(text.replace("NAME", "Rain"))
    rename(draft, Symbol(NameKind.VALUE, "Sky.Rain"), "Snow")
    assert draft.changed[draft.main] == text.replace("NAME", "Snow")
    with pytest.raises(goap.DomainError, match="already a value named"):
        rename(draft, Symbol(NameKind.VALUE, "Sky.Snow"), "Clear")


@pytest.mark.parametrize("kind", RENAMED_KINDS)
def test_everything_in_a_domain_with_every_key_is_renamed_and_back(kind):
    draft = Draft(str(EVERY_KEY))
    draft.declare(("world", "fog"), {"every": 9, "effects": "Sky = Fog"})
    texts = {name: source.text for name, source in draft.sources.items()}
    names = names_of(draft.load(), kind)
    for name in names:
        assert rename(draft, Symbol(kind, name), "Other") > 0
        (other,) = (each for each in names_of(draft.load(), kind) if each.endswith("Other"))
        rename(draft, Symbol(kind, other), name)
    assert names
    assert {name: source.text for name, source in draft.sources.items()} == texts


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Home", "At", "d.yaml:1:9: there is already a fact named 'At'"),
        ("Home", "oak", "would change what the domain means"),
        ("Home", "", "cannot be empty"),
        ("Hom", "Hut", "did you mean 'Home'"),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(old, new, cause):
    text = "facts: {At: {type: target}, Home: {type: target}}\ngoals: {G: {wants: At == oak}}"
    with pytest.raises(goap.DomainError, match=cause):
        rename(draft_of(text), Symbol(NameKind.FACT, old), new)


def test_a_name_that_stands_for_an_action_and_a_goal_at_once_is_not_renamed():
    text = "actions: {Rest: {}}\ngoals: {Rest: {}}\ntests: {t: {run: 1, never: Rest}}"
    with pytest.raises(goap.DomainError, match="3:28: an action and a goal share"):
        rename(draft_of(text), Symbol(NameKind.GOAL, "Rest"), "Nap")


def test_a_delete_says_what_would_break_and_removes_just_that():
    def edit(draft):
        broken = [use.item.path for use in what_would_break(Index(draft), WOOD)]
        assert [path[1:3] for path in broken] == [
            ("A", "requires"),
            ("A", "effects"),
            ("A", "cost"),
            ("s", "Wood"),
        ]
        delete(draft, WOOD)

    assert_edit(
        "facts:\n⟦  Wood: 0\n⟧  Lit: false\nactions:\n  A:\n⟦    requires: 0 < Wood and Wood < 9\n⟧"
        "    effects: [⟦Wood -= 1, ⟧Lit]\n⟦    cost: Wood\n⟧scenarios: {s: {Lit: true⟦, Wood: 2⟧}}",
        edit,
    )


def test_deleting_a_mode_removes_the_transitions_to_it():
    layout = "modes:\n  A: {⟦transitions: [{to: B}], ⟧min_time: 1}\n⟦  B:\n⟧tests: {t: {⟦mode: B⟧}}"
    assert_edit(layout, lambda draft: delete(draft, Symbol(NameKind.MODE, "B")))

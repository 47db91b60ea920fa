import json
import pickle

import pytest

import goap
from goap.formats.document import from_document, to_document

LAMP = """
facts: {Lit: false, Warm: false, Dark: false}
templates:
  Switch: {slots: [Flag], requires: not Flag, effects: {Flag: true}, cost: 2, recheck: false}
actions:
  Light: {use: Switch, with: {Flag: Lit}}
  Heat: {use: Switch, with: {Flag: Warm}, cost: 1, timeout: 4, cooldown: 2, abort_when: Dark}
goals: {See: {wants: Lit}, Thaw: {wants: Warm}}
modes:
  Day: {goals: Thaw, transitions: [{to: Night, when: Dark}]}
  Night: {actions: Light, goals: See, min_time: 2, on_enter: not Warm}
transitions: [{to: Day, when: not Dark}]
replan: {check_ahead: true}
"""


def test_builder_says_the_same_as_the_file():
    builder = goap.DomainBuilder("domain", replan=goap.Replan(check_ahead=True))
    lit, warm, dark = (builder.fact(name, False) for name in ("Lit", "Warm", "Dark"))
    flag = goap.Fact("Flag")
    builder.template(
        "Switch", [flag], requires=~flag, effects=flag.set(True), cost=2, recheck=False
    )
    builder.use("Light", "Switch", {flag: lit})
    builder.use("Heat", "Switch", {flag: warm}, cost=1, timeout=4, cooldown=2, abort_when=dark)
    builder.goal("See", wants=lit)
    builder.goal("Thaw", wants=warm)
    builder.mode("Day", goals="Thaw")
    builder.mode("Night", actions="Light", goals="See", min_time=2, on_enter=warm.set(False))
    builder.transition("Day", "Night", when=dark)
    builder.transition(None, "Day", when=~dark)
    assert builder.build() == goap.loads(LAMP)


@pytest.mark.parametrize("name", ["lamp", "guard_post", "village"])
def test_domain_survives_a_document_and_a_pickle(name):
    domain = goap.loads(LAMP) if name == "lamp" else goap.sample(name)
    assert from_document(json.loads(json.dumps(to_document(domain)))) == domain
    assert goap.plan(pickle.loads(pickle.dumps(domain))) == goap.plan(domain)


def test_planning_keeps_to_the_mode():
    domain = goap.loads(LAMP)
    assert goap.plan(domain).steps == ("Heat",)
    assert goap.plan(domain.given(mode="Night")).steps == ("Light",)
    assert goap.plan(domain, goal="See").steps == ("Light",)
    assert goap.plan(domain.given(mode="Day"), goal="See").status == "unreachable"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (", with: {Flag: Lit}", "", "'Light' leaves the slot 'Flag' of Switch unwired"),
        ("{Flag: Lit}", "{Flag: Lti}", "unknown fact 'Lti'"),
        ("{Flag: Lit}", "{Flag: Lit, Flog: Lit}", "unknown slot 'Flog'"),
        ("Light: {use: Switch", "Light: {use: Swich", "did you mean 'Switch'"),
        ("Light: {use: Switch, ", "Light: {", "needs `use`"),
        ("to: Night", "to: Nite", "unknown mode 'Nite'"),
        ("to: Night, ", "", "needs `to`"),
        ("actions: Light", "actions: Lihgt", "did you mean 'Light'"),
        ("min_time: 2", "min_time: -2", "min_time cannot be negative"),
        ("timeout: 4", "timeout: 0", "timeout must be positive"),
        ("check_ahead", "check_ahed", "did you mean 'check_ahead'"),
        ("wants: Lit", "wants: Lit, within: attic", "unknown group 'attic'"),
    ],
)
def test_mistake_is_named_with_its_line(old, new, cause):
    with pytest.raises(goap.DomainError, match=rf"domain.yaml:\d+:\d+: .*{cause}"):
        goap.loads(LAMP.replace(old, new))


def load(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.yaml").write_text(text, encoding="utf-8")
    return goap.load(folder / "main.yaml")


def test_included_files_share_facts_and_keep_their_actions_grouped(tmp_path):
    (tmp_path / "parts").mkdir()
    domain = load(
        tmp_path,
        main="include: [parts/fight.yaml, base.yaml]\nfacts: {Won: no}\ngoals: {Win: {wants: Won}}",
        base="facts: {Armed: no}\nactions: {Arm: {effects: Armed}}",
        **{"parts/fight": "include: ../base.yaml\nactions: {Hit: {requires: Armed, effects: Won}}"},
    )
    assert goap.plan(domain).steps == ("Arm", "Hit")
    assert [action.group for action in domain.actions.values()] == ["fight", "fight/base"]
    assert from_document(to_document(domain)) == domain


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (
            "actions: {Act: {}}",
            r"part.yaml:1:11: action 'Act' of 'part' is already declared at .*main",
        ),
        ("facts: {Fact: 3}", "fact 'Fact' of 'part' is already declared"),
        ("include: main.yaml", "cycle: main.yaml > part.yaml > main.yaml"),
        ("include: lost.yaml", "there is no file .*lost.yaml"),
        ("goals: {Aim: {wants: Fcat}}", "part.yaml:1:22: unknown fact 'Fcat'"),
    ],
)
def test_mistake_in_an_included_file_is_named_there(tmp_path, part, cause):
    with pytest.raises(goap.DomainError, match=cause):
        load(tmp_path, main="include: part.yaml\nfacts: {Fact: no}\nactions: {Act: {}}", part=part)


def test_domain_from_another_process_cannot_include_a_file():
    with pytest.raises(goap.DomainError, match="only a domain file"):
        from_document({"include": ["main.yaml"]})


def test_settings_come_from_an_include_unless_the_includer_states_them(tmp_path):
    (tmp_path / "a.yaml").write_text("selection: priority\nreplan: {preempt_every: 1}")
    (tmp_path / "b.yaml").write_text("replan: {preempt_every: 2}")
    main = str(tmp_path / "main.yaml")
    domain = goap.loads("include: a.yaml\nselection: utility", main)
    builder = goap.DomainBuilder("built", selection="utility")
    builder.include(goap.load(tmp_path / "a.yaml"))
    for each in (domain, builder.build()):
        assert (each.selection, each.replan.preempt_every) == ("utility", 1)
    with pytest.raises(goap.DomainError, match="'b' and an earlier include differ in `replan`"):
        goap.loads("include: [a.yaml, b.yaml]", main)
    assert goap.loads("include: [a.yaml, b.yaml]\nreplan: {}", main).replan == goap.Replan()

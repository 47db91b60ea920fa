"""The `world` of a domain: how it is declared, and what it does in a run without a game."""

import json
from dataclasses import replace

import pytest

import goap
from goap import events
from goap.analysis.checks import check
from goap.export.file import unsigned_export
from goap.formats.writer import dumps
from goap.history.recording import Recording
from goap.simulation.headless import HeadlessSimulation
from tests.support.commands import goap_says

CAMP = """
facts: {Hunger: {min: 0, max: 100}, Storm: false, Fruit: 0, Mood: {type: int, optional: true}}
targets: {Tree: {oak: {fruit: 0, age: 0, nest: true}, elm: {fruit: 0, age: 0}}}
actions:
  Pick: {target: Tree, requires: target.fruit >= 1, effects: [target.fruit -= 1, Fruit += 1]}
goals:
  Harvest: {wants: Fruit > start(Fruit)}
"""
HUNGER = "hunger grows: {every: 1, effects: Hunger += 2}"
STORM = "storm: {about_every: 5, effects: Storm = not Storm}"
GROWS = "grows: {every: 10, target: Tree, when: target.age < 2, effects: [target.fruit += 1, target.age += 1]}"  # noqa: E501


def camp(*rules):
    return goap.loads(f"{CAMP}world: {{{', '.join(rules)}}}")


def run(domain, seconds, only=events.FactsChanged, **options):
    simulation, log = HeadlessSimulation(domain, **options), []
    simulation.crowd.subscribe(log.append)
    simulation.run(seconds)
    return [event for event in log if isinstance(event, only)]


def storms(domain, seed, seconds=100):
    return [event.t for event in run(domain, seconds, seed=seed) if event.writer == "storm"]


def test_a_regular_rule_changes_each_agent_at_its_interval():
    changes = [(e.t, e.agent[-1], e.facts, e.writer) for e in run(camp(HUNGER), 2, agents=2)]
    assert changes == [(t, n, {"Hunger": 2 * t}, "hunger grows") for t in (1, 2) for n in "12"]


def test_a_rule_faster_than_a_tick_loses_nothing_and_stops_at_the_max():
    changes = run(camp("fast: {every: 0.01, effects: Hunger += 1}"), 2)
    assert (changes[-1].t, len(changes)) == (1, 100)


def test_when_is_tested_each_time_and_effects_read_the_state_before():
    rule = "swap: {every: 1, when: Hunger < 2, effects: [Hunger += 1, Fruit = Hunger]}"
    assert [e.facts for e in run(camp(rule), 9)] == [{"Hunger": 1}, {"Hunger": 2, "Fruit": 1}]


def test_a_random_rule_follows_the_seed_and_its_mean_but_no_other_rule():
    other = "wind: {about_every: 1, effects: Hunger += 1}"
    assert storms(camp(STORM), 1) == storms(camp(other, STORM), 1) != storms(camp(STORM), 2)
    assert len(storms(camp(STORM), 0, 2000)) == pytest.approx(400, rel=0.15)


def test_each_target_changes_once_however_many_agents_there_are():
    log = run(camp(GROWS), 60, only=events.Event, agents=3)
    grown = [e for e in log if isinstance(e, events.TargetChanged) and "age" in e.attributes]
    assert {(e.t, e.action) for e in grown} == {
        (t, f"grows({tree})") for t in (10, 20) for tree in ("oak", "elm")
    }
    assert sum(isinstance(e, events.ActionSucceeded) for e in log) == 4


def test_an_undefined_effect_is_a_note():
    [note] = run(camp("sulk: {every: 1, effects: Mood -= 1}"), 1, only=events.Noted)
    assert note.text.startswith("an effect of sulk has no value")


def test_a_pushed_domain_brings_its_own_world():
    simulation = HeadlessSimulation(camp(HUNGER))
    for t in simulation.ticks(10):
        if t == 5:
            simulation.crowd.reload(camp("feast: {every: 2, effects: Hunger -= 1}"))
    [agent] = simulation.crowd.agents.values()
    assert agent.facts["Hunger"] == 10 - 3


def test_a_game_has_no_world():
    crowd, brain = goap.Crowd(), goap.Brain(camp(HUNGER), keep_promises=True)
    brain.behaviour("*")(lambda _, step: step.wait(1))
    agent = crowd.add(brain, None)
    for _ in range(30):
        crowd.tick(0.1)
    assert agent.facts["Hunger"] == 0


def test_the_command_takes_a_seed_and_records_the_world(tmp_path):
    (file := tmp_path / "camp.json").write_text(dumps(camp(STORM, GROWS), "camp.json"))
    out = tmp_path / "camp.goaprec"
    for options, seed in [((), 0), (("--seed", 7, "--record", out), 7)]:
        lines = map(json.loads, goap_says("run", file, "--json", *options).output.splitlines())
        assert [e["t"] for e in lines if e.get("writer") == "storm"] == storms(
            camp(STORM), seed, 30
        )
    with Recording(out) as recording:
        assert recording.moment("domain 1", 30).state["Fruit"] == 4


def test_the_builder_and_both_writers_give_the_same_world():
    domain, builder = camp(HUNGER, STORM, GROWS), goap.DomainBuilder("built")
    builder.include(camp())
    builder.world("hunger grows", every=1, effects=goap.Fact("Hunger").add(2))
    builder.world("storm", about_every=5, effects="Storm = not Storm")
    effects = ["target.fruit += 1", "target.age += 1"]
    builder.world("grows", every=10, target="Tree", when="target.age < 2", effects=effects)
    assert builder.build().world == domain.world
    for file in ("domain.yaml", "domain.json"):
        assert goap.loads(dumps(domain, file), file) == domain


def test_an_include_brings_its_rules_and_may_not_contradict_one(tmp_path):
    (tmp_path / "camp.yaml").write_text(f"{CAMP}world: {{{HUNGER}}}")
    main = str(tmp_path / "main.yaml")
    both = goap.loads(f"include: camp.yaml\nworld: {{{STORM}}}", main)
    assert list(both.world) == ["storm", "hunger grows"]
    with pytest.raises(goap.DomainError, match="world rule 'hunger grows' of 'camp' is already"):
        goap.loads(f"include: camp.yaml\nworld: {{{HUNGER.replace('1', '3')}}}", main)


@pytest.mark.parametrize(
    ("keys", "at", "message"),
    [
        ("effects: Storm", "x", "needs either `every` or `about_every`"),
        ("every: 1, about_every: 1, effects: Storm", "x", "needs either"),
        ("evry: 1, effects: Storm", "evry", "did you mean 'every'"),
        ("every: 0, effects: Storm", "x", "at least 0.01 seconds"),
        ("about_every: .inf, effects: Storm", ".inf|x", "finite|a number"),
        ("every: 1, effects: Strom", "Strom", "did you mean 'Storm'"),
        ("every: 1, when: Hunger, effects: Storm", "Hunger", "Hunger"),
        ("every: 1, effects: Hunger = start(Fruit)", "start|Fruit", "only be used in a goal"),
        ("every: 1, effects: target.fruit = 1", "target", "with a `target`"),
        ("every: 1, target: Tre, effects: target.fruit = 1", "x", "did you mean 'Tree'"),
        ("every: 1, target: Tree, effects: target.frut = 1", "target.", "did you mean 'fruit'"),
        ("every: 1, target: Tree, effects: target.age += 0.5", "0.5", "'target.age' is"),
        ("every: 1, target: Tree, effects: not target.nest", "target.", "'elm' has no 'nest'"),
        ("every: 1, when: luck(), effects: Storm", "luck", "the world cannot use luck"),
    ],
)
def test_a_mistake_has_one_error_at_its_place(keys, at, message):
    text = f"{CAMP}callables: {{luck: {{stand_in: true}}}}\nworld:\n  x: {{{keys}}}"
    with pytest.raises(goap.DomainError, match=message) as raised:
        goap.loads(text)
    [problem] = raised.value.problems
    line = text.splitlines()[problem.place.line - 1]
    assert line[problem.place.column - 1 :].startswith(tuple(at.split("|")))


def test_checks_know_what_the_world_provides():
    domain = goap.loads("""
        facts: {Key: false, Open: false, Day: false, Clock: 0}
        targets: {Tree: {oak: {ripe: false}}}
        actions: {Unlock: {target: Tree, requires: [Key, target.ripe], effects: [Open, not Key]}}
        goals: {Enter: {wants: [Open, Day]}}
        world:
          gift: {every: 9, target: Tree, effects: [Key, Day, target.ripe, Clock += 1]}
    """)
    codes = {"never-provided", "no-candidate", "unreachable-goal", "unused-fact"}
    assert {finding.code for finding in check(replace(domain, world={}), only=codes)} == codes
    assert check(domain, only=codes) == []


def test_an_export_has_the_world_only_in_the_text_that_it_shows_to_the_studio():
    with_it, without = (json.loads(unsigned_export(d)) for d in (camp(STORM, GROWS), camp()))
    assert {key for key in with_it if with_it[key] != without[key]} == {"domain"}


@pytest.mark.parametrize("old", ["Storm", "Tree", "Pick", "Harvest"])
def test_a_rename_reaches_the_world_and_the_tests_of_runs(old, tmp_path):
    keys = "at: {1: {Storm: true}}, always: Storm, never: Pick(oak), completes: Harvest"
    text = f"{CAMP}world: {{{STORM}, {GROWS}}}\ntests: {{it: {{run: 9, {keys}}}}}\n"
    (file := tmp_path / "camp.yaml").write_text(text)
    goap_says("rename", file, "--from", old, "--to", "New")
    assert file.read_text() == text.replace(old, "New")

"""Travel, held goals and memory rules, in files and in the builder."""

import pytest

import goap
from goap.formats.document import diff_domains
from goap.formats.writer import dumps
from goap.model.declarations import MemoryRule

WATCH = """
facts:
  Safe: false
  Noise: 0.0
  Far: {type: float, optional: true}
  Who: {type: target}
  Heard: false
  Loud: {belief: Noise > 0.5}
travel: {cost: 2, speed: 3, reach: 0}
remember:
  noise: {seconds: 8, reach: 5, known: Heard, confidence: Noise, distance: Far, source: Who}
actions:
  Enter: {target: Hut, go: true, effects: Safe}
goals:
  Hide: {wants: Safe, hold: true}
"""
DOMAIN = goap.loads(WATCH)


def test_keys_are_read_and_have_defaults():
    assert (DOMAIN.actions["Enter"].go, DOMAIN.goals["Hide"].hold) == (True, True)
    assert DOMAIN.travel == goap.Travel(cost=2, speed=3, reach=0)
    assert DOMAIN.remember == {"noise": MemoryRule(8, 5, "Heard", "Noise", "Far", "Who")}
    plain = goap.loads("remember: {smell: {seconds: 1}}")
    assert plain.travel == goap.Travel(cost=1, speed=4, reach=1)
    assert (plain.remember["smell"].reach, plain.remember["smell"].facts) == (10, {})


@pytest.mark.parametrize("file", ["watch.yaml", "watch.json"])
def test_written_domain_loads_as_the_same(file):
    assert goap.loads(dumps(DOMAIN, file), file) == DOMAIN


def test_builder_says_the_same_as_the_file():
    builder = goap.DomainBuilder("domain", travel=goap.Travel(2, 3, 0))
    safe, noise = builder.fact("Safe", False), builder.fact("Noise", 0.0)
    far, who = builder.optional("Far", float), builder.target("Who")
    builder.fact("Heard", False)
    builder.belief("Loud", noise > 0.5)
    builder.remember(
        "noise", seconds=8, reach=5, known="Heard", confidence=noise, distance=far, source=who
    )
    builder.action("Enter", target="Hut", go=True, effects=safe.set(True))
    builder.goal("Hide", wants=safe, hold=True)
    built = builder.build()
    builder.remember("smell", seconds=1)
    assert built == DOMAIN


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("speed: 3", "speed: 4", "travel"),
        ("seconds: 8", "seconds: 9", "remember"),
        ("go: true", "go: false", "Enter"),
        ("hold: true", "hold: false", "Hide"),
    ],
)
def test_edit_shows_in_a_diff(old, new, changed):
    assert diff_domains(DOMAIN, goap.loads(WATCH.replace(old, new))).changed == [changed]


def test_includes_pass_on_travel_and_memory(tmp_path):
    def load(text):
        return goap.loads(f"include: watch.yaml\n{text}", str(tmp_path / "town.yaml"))

    (tmp_path / "watch.yaml").write_text(WATCH, encoding="utf-8")
    town = load("remember: {smell: {seconds: 1}}")
    assert (town.travel, set(town.remember)) == (DOMAIN.travel, {"noise", "smell"})
    assert (town.goals["Hide"].group, town.goals["Hide"].hold) == ("watch", True)
    assert load("travel: {cost: 1}").travel == goap.Travel()
    with pytest.raises(goap.DomainError, match="the memory of 'noise' of 'watch' is already"):
        load("remember: {noise: {seconds: 1}}")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("target: Hut, ", "", "`go` needs a `target`"),
        ("cost: 2", "cost: -1", "the cost of travel must be from 0"),
        ("cost: 2", "cost: 1e999", "the cost of travel must be from 0"),
        ("speed: 3", "speed: 0", "the speed of travel must be positive"),
        ("reach: 0", "reach: -1", "the reach of travel cannot be negative"),
        ("wants: Safe", "wants: Noise < start(Noise)", r"`hold` cannot want start\(Noise\)"),
        ("Safe, hold: true}", "ok(), hold: true}\ncallables: {ok: {stand_in: true}}", "want ok"),
        ("seconds: 8, ", "", "remembering 'noise' needs `seconds`"),
        ("seconds: 8", "secs: 8", "unknown key 'secs'; did you mean 'seconds'"),
        ("seconds: 8", "seconds: 0", "needs positive `seconds` and `reach`"),
        ("reach: 5", "reach: 0", "needs positive `seconds` and `reach`"),
        ("known: Heard", "known: Herd", "unknown fact 'Herd'; did you mean 'Heard'"),
        ("known: Heard", "known: Loud", "'Loud' is a belief"),
        ("known: Heard", "known: Noise", "'Noise' must be a bool, to be a memory's `known`"),
        ("distance: Far", "distance: Noise", "'Noise' must be a float that may be none"),
    ],
)
def test_mistake_gives_one_error_with_its_line(old, new, cause):
    with pytest.raises(goap.DomainError, match=rf"\Adomain.yaml:\d+:\d+: .*{cause}.*\Z"):
        goap.loads(WATCH.replace(old, new))

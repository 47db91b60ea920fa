"""C# agents report the same events as Python's, and plan as much in each tick, on .NET and Mono."""

import json
import shutil
from collections import Counter
from functools import cache
from itertools import zip_longest

import pytest

import goap
from goap.agent.events import EVENT_TYPES, Reason
from goap.formats.document import to_document
from goap.formats.load import sample_names
from goap.search import compiled
from tests.support import dotnet, outside_data
from tests.support.agent_twin import play_in_csharp, play_in_python
from tests.support.commands import goap_says
from tests.support.random_questions import FAMILIES
from tests.support.random_scripts import Playwright, lively_domain
from tests.support.seeds import seeds

pytestmark = [
    dotnet.needs_dotnet,
    pytest.mark.skipif(not compiled.INSTALLED, reason="the reference kernel would take minutes"),
]

ERRAND = """
facts:
  {At: {type: target}, Step: 0, Tired: false, Open: true, Warm: true, Cold: false, Toll: 5, Mood: 0}
replan: {check_ahead: true, cheaper_every: 0.5}
targets: {Shop: {baker: {position: [3, 0]}, smith: {position: [9, 0]}}}
actions:
  Walk: {target: Shop, effects: At = target, cost: "distance(At, target)", duration: 1}
  Knock: {target: Shop, requires: [At == target, Step == 0], effects: [Step = 1, Tired]}
  Enter: {requires: Step == 1, effects: [Step = 2, not Warm], duration: 1, interruptible: false}
  Pay: {requires: [Step == 2, Open], effects: Step = 3, cost: Toll, duration: 1}
  Haggle: {requires: [Step == 2, Open], effects: Step = 3, cost: 8, duration: 1}
  Nap: {effects: [not Tired, Step = 0], duration: 1}
  Sit: {effects: not Tired, cost: 5, duration: 1}
  Cheer: {effects: Mood = 0, duration: 0.2}
goals:
  Buy: {wants: Step == 3, priority: 50, then: [Step = 0, Warm]}
  Rest: {when: Tired, wants: not Tired, priority: 90}
  StayWarm: {when: Cold, wants: Warm, hold: true, priority: 99}
  Smile: {when: Mood > 0, wants: Mood == 0, priority: 95}
"""


def rare_cases():
    """Yield scripts for what random ones seldom meet."""
    errand = {"domain": goap.loads(ERRAND), "agents": 1, "ticks": 90, "dt": 0.1, "observed": True}
    for tick in 5, 15, 25, 32:
        for change in ("Open", False), ("Cold", True), ("Toll", 30), ("Mood", 1):
            yield errand | {"commands": [[tick, 0, "set", *change]]}
    sensing = goap.loads(ERRAND.replace("check_ahead", "on_sensor_refresh"))
    yield errand | {"domain": sensing, "commands": [[5, 0, "set", "Toll", 6]]}
    game = {"facts": {}, "fails_every": 99, "measures": False, "biases": False, "refills": False}
    yield errand | {"game": game, "commands": [[5, 0, "vanish", "Shop", "baker"]]}
    slower = goap.loads(ERRAND.replace('target)", duration: 1', 'target)", duration: 3'))
    yield errand | {"commands": [[5, 0, "reload", slower]]}
    yield errand | {"game": game, "commands": [[5, 0, "reload", slower]]}
    crowd = {"domain": goap.sample("woodcutter"), "agents": 200, "ticks": 3, "commands": []}
    yield errand | crowd


def samples():
    for name in sample_names():
        playwright = Playwright(goap.sample(name), 0, ticks=20 * len(seeds(20)))
        yield from (playwright.disturbed_run(agents=2), playwright.game())


def shared_files():
    files = [*outside_data.ROOT.glob("cases/domains/*"), *outside_data.ROOT.glob("moonbase/*.yaml")]
    for file in sorted(file for file in files if file.stem != "expected"):
        yield Playwright(goap.load(file), 0, ticks=5 * len(seeds(20))).disturbed_run(agents=2)


def random_scripts():
    for seed in seeds(10):
        for family in FAMILIES:
            playwright = Playwright(lively_domain(family, seed), seed)
            yield playwright.disturbed_run(agents=1 + seed % 3)
            yield from (playwright.directed_run(), playwright.game())


@cache
def scripts_and_transcripts():
    scripts = [*rare_cases(), *samples(), *shared_files(), *random_scripts()]
    return scripts, [play_in_python(script) for script in scripts]


@dotnet.on_both_hosts
def test_the_agents_agree(host):
    scripts, expected = scripts_and_transcripts()
    actual = play_in_csharp(host, scripts)
    for number, (ours, theirs) in enumerate(zip(expected, actual, strict=True)):
        for line, (one, other) in enumerate(zip_longest(ours, theirs)):
            assert other == one, (number, scripts[number]["domain"].name, ours[: line + 1][-4:])

    events = [each for transcript in expected for each in transcript if isinstance(each, dict)]
    seen = Counter(each.get(key) for each in events for key in ("event", "reason"))
    assert {*Reason, *(each.kind for each in EVENT_TYPES)} - seen.keys() == set()


@pytest.mark.slow
def test_the_project_builds_offline_and_prints_what_goap_run_prints(tmp_path):
    project = tmp_path / "tests/csharp/Run"  # A copy, so that the build leaves nothing behind.
    junk = shutil.ignore_patterns("bin", "obj")
    shutil.copytree(dotnet.ROOT / "tests/csharp/Run", project, ignore=junk)
    shutil.copytree(dotnet.RUNTIME, tmp_path / "resources/csharp/Runtime")
    document = to_document(goap.sample("forester")) | {"world": {}}
    (file := tmp_path / "forester.json").write_text(json.dumps(document))
    goap_says("export", file, "-o", export := tmp_path / "forester.goap.json")
    options = ["--seconds", 20, "--agents", 3]
    for change in "9:Storm=false", "3.3:Storm=yes", "0:Hunger=70", "5:Fear=0.5", "12:Carrying=none":
        options += ["--at", change]

    printed = dotnet.run(
        "dotnet", "run", "--project", project, "--disable-build-servers", "--", export, *options
    )

    expected = goap_says("run", file, "--json", *options).stdout.splitlines()
    assert [*map(json.loads, printed.splitlines())] == [*map(json.loads, expected)]
    assert len(expected) > 100

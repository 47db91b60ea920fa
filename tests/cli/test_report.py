"""`goap report`."""

import json
import shlex
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

import goap
from goap.errors import GoapError
from goap.simulation.demos import DEMOS
from tests.support.commands import goap_says
from tests.support.games import Game, timed

FORMAT_1 = Path(__file__).parents[1] / "history/recording/format_1.goaprec"
MARKUP = "<img src=x onerror=alert(1)> [/b] & 'x'"
DOMAIN = f"""
name: "{MARKUP}"
facts: {{Lit: false}}
actions:
  Light: {{effects: Lit, duration: 1}}
  Pray: {{effects: Lit, cost: 900, requires: Lit}}
goals:
  Warm: {{wants: Lit, then: not Lit}}
"""


def record_camp(path, wet_until):
    def behave(game, step):
        return step.fail(MARKUP) if game.crowd.time < wet_until else timed(game, step)

    game = Game(DOMAIN, behave, name=f"-{MARKUP}")
    with goap.record(game.crowd, path):
        game.tick(300)
    return path


@pytest.fixture
def wet(tmp_path):
    return record_camp(tmp_path / "wet day.goaprec", 25)


@pytest.fixture
def dry(tmp_path):
    return record_camp(tmp_path / "dry.goaprec", 0)


def record_settlement(path):
    game = DEMOS["settlement"].game(4)
    with goap.record(game.crowd, path):
        for _ in range(300):
            game.update(0.25, game.crowd.tick(0.25))
    return path


@pytest.mark.parametrize("name", ["settlement", "wet", "format 1"])
def test_the_figures_equal_a_count_of_goap_events(name, wet, tmp_path):
    path = {"wet": wet, "format 1": FORMAT_1}.get(name) or record_settlement(tmp_path / "s.goaprec")
    report = json.loads(goap_says("report", path, "--json").stdout)
    counted, running, agents = Counter(), {}, set()

    def end(agent, table, t):
        subject, since = running.pop((agent, table))
        counted[table, subject, "seconds"] += t - since

    for event in map(json.loads, goap_says("events", path, "--json").stdout.splitlines()):
        noun, _, verb = event["event"].partition("_")
        table, key = {"plan": ("goals", "goal"), "action": ("actions", "action")}.get(
            noun, ("", "")
        )
        agents.add(agent := event["agent"])
        if table and event["event"] != "plan_failed":
            subject = event[key].partition("(")[0]
            counted[table, subject, verb] += verb != "invalidated"
            if verb == "started":
                running[agent, table] = subject, event["t"]
            else:
                end(agent, table, event["t"])
    for agent, table in [*running]:
        end(agent, table, report["seconds"])
    reported = {
        (table, subject, key): value
        for table in ("goals", "actions")
        for subject, figures in report[table].items()
        for key, value in figures.items()
        if value
    }
    assert reported == pytest.approx({key: n for key, n in counted.items() if n}, abs=1e-5)
    busy = sum(each["seconds"] for each in report["actions"].values())
    assert report["idle"] == pytest.approx(1 - busy / len(agents) / report["seconds"], abs=1e-5)
    assert report["agents"] == len(agents) == sum(k["agents"] for k in report["kinds"].values())
    assert report["unused"] == [
        a for a in report["actions"] if not counted["actions", a, "started"]
    ]


def test_the_worst_finding_is_first_with_the_command_that_opens_it(wet):
    lines = goap_says("report", wet).stdout.splitlines()
    findings = [line for line in lines if line[:4].strip(" .").isdigit() and "·" not in line]
    assert f"{MARKUP}: idle for" in findings[0]
    assert any(f"steps. Main cause: {MARKUP}" in line for line in findings)
    assert any("1 action never ran: Pray" in line for line in findings)
    *words, t = shlex.split(lines[lines.index(findings[0]) + 1])
    assert words == ["goap-studio", str(wet), f"--agent=-{MARKUP}", "--at"]
    assert 0 < float(t) < 25


def test_two_runs_are_side_by_side(wet, dry):
    text = goap_says("report", wet, "--against", dry).stdout
    assert "Goals › Warm: " in text.partition("Largest changes")[2].partition("Findings in A")[0]
    report = json.loads(goap_says("report", wet, "--against", dry, "--json").stdout)
    ours, theirs = (run["actions"]["Light"]["failed"] for run in (report, report["against"]))
    assert ours > theirs == 0
    assert f"{ours} | 0" in text


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *dict(attributes)}

    def handle_data(self, text):
        self.texts.append(text)


def test_the_page_stands_alone_and_keeps_names_as_text(wet, dry, tmp_path):
    goap_says("report", wet, "--against", dry, "-o", out := tmp_path / "r.html")
    page = Page(out)
    assert not page.tags & {"img", "script", "link", "src", "href", "onerror"}
    assert {MARKUP, f"Light: {MARKUP}"} <= {*page.texts}
    assert any(text.startswith("goap-studio ") for text in page.texts)


def test_the_page_replaces_only_an_earlier_one(wet, dry, tmp_path):
    for path in (wet, dry):
        goap_says("report", path, "-o", out := tmp_path / "r.html")
    assert str(dry) in Page(out).texts
    out.write_text("Mine")
    with pytest.raises(GoapError, match="--force"):
        goap_says("report", wet, "-o", out)
    assert goap_says("report", wet, "-o", wet, "--force").exit_code == 2


def test_a_recording_with_no_agent_has_an_empty_report(tmp_path):
    goap.record(goap.Crowd(), path := tmp_path / "empty.goaprec").close()
    assert "0 agents for 0 s" in goap_says("report", path).stdout

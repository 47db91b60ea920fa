import re
import runpy
from pathlib import Path

import pytest
from mypy import api

import goap

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def program(page, folder, more=""):
    file = folder / "example.py"
    file.write_text("\n".join([*blocks(page, "python"), more]), encoding="utf-8")
    return str(file)


@pytest.mark.parametrize("page", ["agent.md", "quick-start.md"])
def test_the_manuals_farmer_tires_and_walks_home(page, tmp_path):
    assert runpy.run_path(program(page, tmp_path))["ada"].goal == "Recover"


def test_first_agent_takes_under_twenty_lines():
    assert len(blocks("agent.md", "python")[0].splitlines()) < 20


@pytest.mark.parametrize("text", blocks("composing.md", "yaml"))
def test_the_manuals_domains_have_plans(text):
    domain = goap.loads(text)
    assert goap.plan(domain).steps
    for test in domain.tests.values():
        assert goap.plan(domain.given(claims=test.claims)).steps == test.plan


def test_mypy_passes_the_quick_start_and_catches_each_value_of_the_wrong_type(
    tmp_path, monkeypatch
):
    wrong = [
        'energy.set("x")',
        'ada.facts[energy] = "x"',
        'ada.facts[goap.Key("Home", str)] = 3',
        "ada.facts[at_field].upper()",
        'crowd.add(brain, "not a farmer")',
        'farm.action("Sow", recheck="no")',
    ]
    file = program("quick-start.md", tmp_path, "\n".join(wrong))
    monkeypatch.chdir(ROOT)
    report, _, _ = api.run(["--follow-imports=silent", file])
    lines = Path(file).read_text(encoding="utf-8").splitlines()
    faulted = {lines[int(number) - 1] for number in re.findall(r"py:(\d+): error", report)}
    assert faulted == set(wrong)

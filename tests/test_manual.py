"""The manual's examples run and give the results that they show, and its links work."""

import re
import runpy
from pathlib import Path

import pytest

import goap
from goap.testing import assert_no
from tests.support.manual import PAGES, ROOT, anchors, blocks, links, programs

PROGRAMS = {
    f"{page}-{number}": program
    for page in PAGES
    for number, program in enumerate(programs(page), 1)
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Return a function that runs a program in an empty folder and returns its variables."""

    def run(program):
        Path("example.py").write_text(program, encoding="utf-8")
        return runpy.run_path("example.py", run_name="__main__")

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.parametrize("name", PROGRAMS)
def test_example_runs_and_prints_what_its_comments_say(name, run, capsys):
    run(PROGRAMS[name])
    expected = re.findall(r"(?m)^print\(.*\)  # (.*)$", PROGRAMS[name])
    assert [line for line in capsys.readouterr().out.splitlines() if line in expected] == expected


@pytest.mark.parametrize("page", ["agent.md", "quick-start.md"])
def test_the_farmer_tires_and_walks_home(page, run):
    assert run(programs(page)[0])["ada"].goal == "Recover"


def test_first_agent_takes_under_twenty_lines():
    assert len(programs("agent.md")[0].splitlines()) < 20


@pytest.mark.parametrize("text", blocks("domain-files.md", "yaml"), ids=lambda _: "domain")
def test_example_domain_has_a_plan_and_passes_its_own_tests(text):
    domain = goap.loads(text)
    assert goap.plan(domain).steps
    assert_no(domain, "test-failed")


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_every_link_leads_to_a_file_and_to_its_heading(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_the_readme_links_to_every_page():
    linked = {path for path, _ in links(PAGES["README.md"])}
    assert linked >= set(ROOT.glob("docs/*.md"))


@pytest.mark.parametrize("page", ["studio.md", "live.md"])
def test_every_bold_label_is_in_the_studio(page):
    files = ROOT.glob("studio/**/*.py")
    source = "".join(path.read_text(encoding="utf-8") for path in files).lower()
    labels = re.findall(r"\*\*(?:\w+ › )?(.+?)\*\*", PAGES[page].read_text(encoding="utf-8"))
    demo_commands = {"Break axe"}
    assert {label for label in labels if f'"{label.lower()}' not in source} <= demo_commands

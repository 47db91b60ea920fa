"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

import goap

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"))
    assert found
    return found


def run(source, folder):
    (folder / "example.py").write_text(source, encoding="utf-8")
    runpy.run_path(str(folder / "example.py"))


def test_the_readmes_example_prints_what_it_says(tmp_path, capsys):
    (example,) = blocks("README.md", "python")
    run(example, tmp_path)
    assert capsys.readouterr().out == example.rpartition("# ")[2]


@pytest.mark.parametrize("example", blocks("docs/planning.md", "python"), ids=lambda _: "planning")
def test_the_assertions_in_an_example_hold(example, tmp_path):
    assert "assert " in example
    run(example, tmp_path)


def test_the_example_file_has_the_plan_that_it_expects():
    domain = goap.loads(blocks("docs/domain-files.md", "yaml")[0])
    assert [goap.plan(domain).cost] == [test.cost for test in domain.tests.values()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []

import pytest

import goap
from goap.formats.folder import domain_paths, scan_folder

FILES = {
    "guard.yaml": "name: sentry\ninclude: common.yaml\ngoals: {Rest: {wants: Rested}}\n",
    "common.yaml": "goap: 1\nactions: {Nap: {effects: Rested}}\n",
    "base.yml": "facts: {A: false}\ngoals: {G: {wants: A}}\ntests: {t: {chosen: G}}\n",
    "more.JSON": '{"include": ["base.yml"], "actions": {"Do": {"effects": "A"}}}',
    "typo.yaml": "facts: {A: false\ngoals: [\n",
    ".hidden.yaml": "goap: 1\n",
    "pipeline.yaml": "include: other.yaml\njobs: {build: {actions: [make], goals: [all]}}\n",
    "list.json": '[{"facts": 1, "goals": 2}]',
    "notes.txt": "goap: 1\n",
    "binary.json": "\0",
}


def test_only_domains_are_found_even_with_errors_and_parts_are_told_apart(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "folder.yaml").mkdir()
    found = {file.name: file.is_part for file in scan_folder(str(tmp_path))}
    assert found == {"base": False, "common": True, "sentry": False, "more": False, "typo": False}
    names = "base.yml", "guard.yaml", "more.JSON", "typo.yaml"
    assert domain_paths(str(tmp_path)) == [str(tmp_path / name) for name in names]


def test_folder_with_no_domain_is_an_error(tmp_path):
    with pytest.raises(goap.DomainError, match="no YAML or JSON file that is a domain"):
        domain_paths(str(tmp_path))

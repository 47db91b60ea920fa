"""`goap export` writes one file that is always the same, and that opens as a read-only domain."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import goap
from goap.editing.draft import add_entry
from goap.export.file import export_text
from goap.model.declarations import Scenario
from tests.support.commands import goap_says
from tests.support.dotnet import ROOT, RUNTIME


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(*arguments):
    assert goap_says("export", *arguments).exit_code == 0


def test_another_process_writes_the_same_bytes():
    command = [sys.executable, "-m", "goap", "export", "village", "-o", "village.json"]
    subprocess.run(
        command, check=True, env=os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": str(ROOT)}
    )
    assert Path("village.json").read_bytes() == export_text(goap.sample("village")).encode("ascii")


@pytest.mark.parametrize("name", ["farmer", "guard_post", "village"])
def test_an_export_opens_as_the_domain_that_it_holds(name):
    export(name, "-o", "out.bytes")
    assert goap.load("out.bytes") == goap.sample(name)


def test_commands_plan_with_an_export_that_has_other_line_endings_and_a_byte_order_mark():
    text = export_text(goap.sample("woodcutter")).replace("\n", "\r\n")
    Path("out.json").write_bytes(text.encode("utf-8-sig"))
    assert json.loads(goap_says("plan", "out.json", "--json").output)["cost"] == 7
    export("farmer", "-o", "out.json")


def test_an_export_cannot_be_edited():
    text = export_text(goap.sample("woodcutter"))
    with pytest.raises(goap.DomainError, match="an export is read-only"):
        add_entry(text, "out.json", Scenario("new", {"HasAxe": True}))
    for damaged in (text.replace("Sleep", "Nap"), text[:2000]):
        with pytest.raises(goap.DomainError, match=r"out\.json: this export is damaged"):
            goap.loads(damaged, "out.json")


def test_a_python_callable_is_refused_by_name():
    builder = goap.DomainBuilder("camp")
    builder.action("Wait", effects=builder.fact("Done", False).set(True), cost=goap.computed(len))
    with pytest.raises(goap.GoapError, match=r"cannot hold the Python callables len\(\)"):
        export_text(builder.build())


def test_nothing_is_written_if_one_output_would_replace_a_hand_written_file():
    Path("Names.cs").write_text("// Mine.")
    with pytest.raises(goap.GoapError, match="give --force"):
        export("farmer", "-o", "out.json", "--csharp", "Names.cs", "--runtime", "Goap")
    assert [path.name for path in Path().iterdir()] == ["Names.cs"]
    export("farmer", "-o", "out.json", "--csharp", "Names.cs", "--force")
    export("woodcutter", "-o", "out.json", "--csharp", "Names.cs")
    assert "HasAxe" in Path("Names.cs").read_text()


@pytest.mark.parametrize("names", ["missing/Names.cs", "Folder.cs", "out.json/Names.cs"])
def test_no_file_changes_if_one_output_cannot_be_written(names):
    Path("Folder.cs").mkdir()
    export("farmer", "-o", "out.json")
    with pytest.raises(goap.GoapError, match="cannot be saved"):
        export("woodcutter", "-o", "out.json", "--csharp", names, "--runtime", "Goap")
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["out.json"]
    assert goap.load("out.json").name == "farmer"


def test_neither_the_input_nor_another_output_is_replaced():
    export("farmer", "-o", "out.json")
    with pytest.raises(goap.GoapError, match="the domain is read from this file"):
        export("out.json", "-o", "out.json")
    with pytest.raises(goap.GoapError, match="two of the outputs"):
        export("farmer", "-o", "Names.cs", "--csharp", "./Names.cs")


def test_the_runtime_is_copied_and_only_its_own_outdated_files_are_removed():
    export("farmer", "-o", "out.json", "--runtime", "Goap")
    originals = {path.relative_to(RUNTIME) for path in RUNTIME.rglob("*.cs")}
    Path("Goap/Model/Domain.cs").rename("Goap/Outdated.cs")
    Path("Goap/Mine.cs").write_text("// Mine.")
    export("farmer", "-o", "out.json", "--runtime", "Goap")
    copies = {path.relative_to("Goap") for path in Path("Goap").rglob("*.cs")}
    assert copies == originals | {Path("Mine.cs")}
    original = (RUNTIME / "Model/Domain.cs").read_text("utf-8")
    assert Path("Goap/Model/Domain.cs").read_text("utf-8").startswith(original)


def test_json_lists_the_files_that_were_written():
    said = goap_says("export", "farmer", "-o", "farmer.json", "--csharp", "Names.cs", "--json")
    assert json.loads(said.stdout) == {"files": ["farmer.json", "Names.cs"]}

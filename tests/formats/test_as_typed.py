"""An ordinary file gives the same domain as a clean one."""

import json
import re
import shutil
from importlib.resources import files

import pytest

import goap
from goap.formats.load import sample_names
from goap.formats.scalars import parse_setting
from goap.formats.writer import dumps

HEAD = """\
facts:
  Axe: false
  Wood: 3
  Heat: 0.5
  Alert: {values: [Calm, Hunting]}
  Lamp: {values: [Off, On, No]}
  At: {type: target}
  Été: 1
  斧: true
  dry wood: 1
targets: {Tree: {oak: {position: [1, 2]}}}
"""
DOMAIN = goap.loads(HEAD)


def action(body):
    return goap.loads(f"{HEAD}actions:\n  Go:\n    {body}\n").actions["Go"]


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("requires: !Axe", "requires: not Axe"),
        ("requires: [! Axe]", "requires: not Axe"),
        ("requires: [!Axe, Wood != 1]", "requires: [not Axe, 'Wood != 1']"),
        ("requires: Axe && Wood > 1 || !斧", "requires: Axe and Wood > 1 or not 斧"),
        ("requires: Axe AND NOT 斧 Or Wood > 1", "requires: Axe and not 斧 or Wood > 1"),
        ("requires: Wood = 1", "requires: Wood == 1"),
        ("requires: [Wood ≤ 4, Wood ≥ 1, Wood ≠ 2]", "requires: [Wood <= 4, Wood >= 1, Wood != 2]"),
        ("requires: Heat > 1.5f", "requires: Heat > 1.5"),
        ("requires: [Axe == TRUE, 斧 == False]", "requires: [Axe, not 斧]"),
        ("requires: [Axe == yes, 斧 == Off]", "requires: [Axe, not 斧]"),
        ("requires: {Axe: No, 斧: ON}", "requires: [not Axe, 斧]"),
        ("requires: {Lamp: Off}", "requires: Lamp == 'Off'"),
        ("requires: Lamp in (No, On)", "requires: Lamp in ('No', 'On')"),
        ("requires: Alert == Alert.Hunting", "requires: Alert == Hunting"),
        ("requires: Alert.Calm < Alert", "requires: Calm < Alert"),
        ("requires: Alert != AlertLevel.Calm", "requires: Alert != Calm"),
        ("requires: {Alert: Alert.Hunting}", "requires: Alert == Hunting"),
        ("requires: At != null", "requires: At is not none"),
        ("requires: [`dry wood` in (1, 2)]", "requires: '`dry wood` in (1, 2)'"),
        ("requires: dry wood > 1", "requires: '`dry wood` > 1'"),
        ("requires: E\u0301te\u0301 > 1", "requires: Été > 1"),
        ("requires:\u00a0Ax\u200be", "requires: Axe"),
        ("requires: >\n      Axe and\n      斧", "requires: [Axe, 斧]"),
        ("requires:\n    - Axe\n    -", "requires: Axe"),
        ("requires: [Heat > 1,0 < Wood]", "requires: [Heat > 1, 0 < Wood]"),
        ("effects: Alert = Alert.Hunting", "effects: {Alert: Hunting}"),
        ("effects: [Wood++, Été--, Heat /= 2;]", "effects: [Wood += 1, Été -= 1, Heat = Heat / 2]"),
        ("effects: [Wood –= 1, Heat = −2 × Heat]", "effects: [Wood -= 1, Heat = -2 * Heat]"),
        ("effects: Wood=-1", "effects: Wood = -1"),
        ("effects: [dry wood += 1, Axe = on]", "effects: ['`dry wood` += 1', Axe]"),
        ("effects: {Axe: true, Wood: Wood + 1}", "effects: [Axe, Wood = Wood + 1]"),
        ("effects: [Wood = max(Wood - 25, 0), Axe]", "effects: ['Wood = max(Wood - 25, 0)', Axe]"),
        ("{cost: max(1, Wood)}", "cost: 'max(1, Wood)'"),
        ("cost: Mathf.Max(Wood - 1,5)", "cost: max(Wood - 1, 5)"),
        ("cost: '2'\n    duration: \" 1.5f \"", "cost: 2\n    duration: 1.5"),
        ("Preconditions: Axe\n    POSTCONDITIONS: 斧", "requires: Axe\n    effects: 斧"),
        ("conditions: Axe", "requires: Axe"),
        ("abortWhen: Axe\n    recheck: NO", "abort_when: Axe\n    recheck: false"),
        ("requires:\n    effects: []\n    then: NULL", "{}"),
        ("<<: {Cost: 2, requires: Axe}\n    cost: 3", "{requires: Axe, cost: 3}"),
        (
            "then: &a [Axe, 斧]\n    effects: [*a, Wood++]",
            "{then: [Axe, 斧], effects: [Axe, 斧, Wood++]}",
        ),
    ],
)
def test_an_action_is_read_as_it_was_meant(typed, clean):
    assert action(typed) == action(clean)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("goap:\nfacts:\nactions: []\ngoals: {}\ninclude:\ntests: ~", "name: domain"),
        ("FACTS: {A: {TYPE: ' Integer ', Max: '5'}}", "facts: {A: {type: int, max: 5}}"),
        ("facts: {A: Yes, B: off, C: '7', D: 2f}", "facts: {A: true, B: false, C: 7, D: 2.0}"),
        ("facts: {A: {values: [B, C], initial: A.C}}", "facts: {A: {values: [B, C], initial: C}}"),
        ("actions: [{Name: A, cost: 2}, B: {cost: 3}]", "actions: {A: {cost: 2}, B: {cost: 3}}"),
        ("goals:\n- name: G\n  conditions: false", "goals: {G: {wants: false}}"),
        ("x-slow: &slow {cost: 9}\nactions: {A: *slow}", "actions: {A: {cost: 9}}"),
        ("selection: Weighted\nminCost: 1", "selection: weighted\nmin_cost: 1"),
        ("tests: {t: {status: DepthLimit}}", "tests: {t: {status: depth_limit}}"),
        ("tests: {t: {status: Found}}", "tests: {t: {status: found}}"),
        ("targets: {T: {t: {Position: {x: 1, y: 2}}}}", "targets: {T: {t: {position: [1,2]}}}"),
        (
            "targets: {T: {t: {Distance: 2}}}\nactions: {A: {target: T, cost: target.Distance}}",
            "targets: {T: {t: {distance: 2}}}\nactions: {A: {target: T, cost: target.distance}}",
        ),
        ("name: a\n\t\nmin_cost: 1\t", "name: a\nmin_cost: 1"),
    ],
)
def test_a_document_is_read_as_it_was_meant(typed, clean):
    assert goap.loads(typed) == goap.loads(clean)


def test_words_that_yaml_takes_for_bools_stay_words_in_an_enum():
    assert DOMAIN.facts["Lamp"].type.values == ("Off", "On", "No")


def test_a_template_wires_the_enum_of_a_qualified_value():
    template = "templates: {T: {slots: E, effects: E = E.Hunting}}\n"
    wired = goap.loads(HEAD + template + "actions: {Go: {use: T, with: {E: Alert}}}")
    assert wired.actions["Go"].effects == action("effects: Alert = Hunting").effects


def test_text_keeps_the_characters_that_are_hidden_from_yaml():
    written = r'description: "Run! Use `x` (a, b) \U000F0000"'
    assert action(written).description == "Run! Use `x` (a, b) \U000f0000"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Axe=Yes", ("Axe", True)),
        (" Heat = 1.5f ", ("Heat", 1.5)),
        ("Wood='−4'", ("Wood", -4)),
        ("Lamp=Off", ("Lamp", "Off")),
        ("Alert=Alert.Hunting", ("Alert", "Hunting")),
        ("dry wood=2", ("dry wood", 2)),
        ("`dry wood`=2", ("dry wood", 2)),
        ("E\u0301te\u0301=2", ("Été", 2)),
        ("At=null", ("At", None)),
        ("At=the harbour", ("At", "the harbour")),
    ],
)
def test_a_setting_is_read_as_a_file_would_be(text, expected):
    assert parse_setting(DOMAIN, text) == expected


def commented(text):
    return "// A domain.\n" + re.sub(r'([\w"\]}])\n( *[\]}])', r"\1, /* last */\n\2", text)


def shouted(text):
    return re.sub(r"\b(true|false|(facts|actions|goals|effects|cost)(?=\"?:))", upper, text)


def upper(match):
    return match[0].upper()


SAVED = {
    "Notepad's UTF-8": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell's UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "bare carriage returns": lambda text: text.replace("\n", "\r").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "wider indentation": lambda text: (
        re.sub(r"(?m)^ +(?=[^- ])", r"\g<0>\g<0>", text)
        .replace("      - ", "            - ")
        .encode()
    ),
    "capitals": lambda text: shouted(text).encode(),
    "copied from a web page": lambda text: text.replace(" ", "\u00a0").encode(),
    "copied from a chat": lambda text: f"\n```yaml\n{text}```\n".encode(),
}


@pytest.mark.parametrize("suffix", ["YAML", "Json"])
@pytest.mark.parametrize("name", sample_names())
def test_a_sample_plans_the_same_however_it_was_saved(name, suffix, tmp_path):
    clean, file = goap.sample(name), tmp_path / f"my {name} (é).{suffix}"
    shutil.copytree(str(files("goap.resources") / "samples"), tmp_path, dirs_exist_ok=True)
    text = (tmp_path / f"{name}.yaml").read_text(encoding="utf-8")
    if suffix == "Json":
        text = commented(dumps(clean, file.name))
        with pytest.raises(json.JSONDecodeError):
            json.loads(text)
    for way, saved in SAVED.items():
        file.write_bytes(saved(text))
        assert goap.load(file) == clean, way
    assert goap.plan(goap.load(file)) == goap.plan(clean)


def test_an_include_is_found_by_the_path_that_windows_or_macos_would_write(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "e\u0301te\u0301.yaml").write_text("actions: {Bask: {}}")
    (tmp_path / "main.yaml").write_bytes("include: [parts\\été.yaml, ./parts/été.yaml]".encode())
    assert goap.load(tmp_path / "main.yaml").actions["Bask"].group == "été"

"""The inspector's forms, which edit the file."""

import pytest
from PySide6.QtCore import QPoint, Qt

import goap
from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.editing.completion import describe_key
from goap.editing.draft import Draft
from goap.formats.writer import dumps
from studio.models import forms
from studio.models.forms import FormField, Input
from tests.support.hauling import HAULING

FIRE = """\
facts:
  Wood: {min: 0, max: 5, initial: 2}  # Logs at hand.
  Heat: 0.5
  Warm: false
  Sky: {values: [Clear, Rain]}
actions:
  Burn:
    requires:
      - Wood > 0 and Sky != Rain  # It must be dry.
      - not Warm
    effects: [Warm, Wood -= 1]
    cost: 2
  Run: {effects: Warm, cost: 5}
goals:
  Thaw: {wants: Warm, priority: 10}
"""
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def form(user, domain_file):
    user.open(domain_file(FIRE))
    return user.window.panels.inspector.row_list


def text(user):
    editor = user.session.document.editor
    return editor.texts[editor.main_file]


def shown(user):
    return user.read(user.window.panels.inspector)


def select(user, name):
    domain = user.session.domain
    kind = next(kind for kind in NodeKind if name in declarations(domain, kind))
    user.session.navigation.select(GraphNode(kind, name))


def box_of(form, label):
    number = next(n for n, row in enumerate(form.rows) if row.text == label)
    form.executeDelayedItemsLayout()
    return form.visualRect(form.model().index(number, 0))


def drag(user, widget, start, *offsets):
    user.qtbot.mousePress(widget, LEFT, pos=start)
    for offset in offsets:
        user.qtbot.mouseMove(widget, start + offset)
        user.settle()
    user.qtbot.mouseRelease(widget, LEFT, pos=start + offsets[-1])
    user.settle()


def test_each_kind_of_field_changes_only_its_own_text(user, form):
    for node, label, typed, old, new in [
        ("Run", "Cost", "1.5", "cost: 5", "cost: 1.5"),
        ("Run", "Cost", "1 + Wood", "cost: 5", "cost: 1 + Wood"),
        ("Run", "Cost", "", ", cost: 5", ""),
        ("Run", "Run", "Jog", "Run", "Jog"),
        ("Run", "Add a descr", "yes", "cost: 5", 'cost: 5, description: "yes"'),
        ("Run", "+ Add an effect", "Heat = 1", "effects: Warm,", "effects: [Warm, Heat = 1],"),
        ("Burn", "Sky", "Heat > 0 or Warm", "Sky != Rain ", "(Heat > 0 or Warm) "),
        ("Burn", "Wood > 0", "", "Wood > 0 and ", ""),
        ("Burn", "not Warm", "", "      - not Warm\n", ""),
        ("Heat", "Initial", "1", "Heat: 0.5", "Heat: 1.0"),
        ("Heat", "Maximum", "3", "Heat: 0.5", "Heat: {initial: 0.5, max: 3.0}"),
        ("Heat", "Type", "bool", "Heat: 0.5", "Heat: false"),
        ("Wood", "Type", "float", "initial: 2", "initial: 2, type: float"),
        ("Warm", "Initial", None, "Warm: false", "Warm: true"),
        ("Sky", "Values", "Clear, Rain, Snow", "Rain]", "Rain, Snow]"),
        ("Sky", "Values", "Clear, Wet", "Rain", "Wet"),
        ("Run", "Warm", "Heat = 1, Wood += 1", "effects: Warm", "effects: [Heat = 1, Wood += 1]"),
    ]:
        select(user, node)
        user.fill(label, typed)
        assert text(user) == FIRE.replace(old, new), (label, typed)
        user.keys("Ctrl+Z")
        user.wait(lambda: user.session.document.is_up_to_date)
        assert text(user) == FIRE


def test_a_cost_in_the_form_edits_the_file_and_replaces_one_that_is_tried(user, form):
    user.click_node("Run")
    user.change(user.window.panels.inspector, "Try a cost", "1")
    assert (user.strip(), text(user), shown(user)["Cost"]) == ("Thaw: Run", FIRE, "5")
    user.fill("Cost", "3")
    assert (user.strip(), user.session.what_if.changed_names) == ("Thaw: Burn", [])
    user.click_node("Thaw")
    user.change(user.window.panels.inspector, "Try a priority", "20")
    assert user.read(user.window.panels.decision)["Thaw"].startswith("20 − 2")


def test_a_dragged_number_replans_on_the_way_and_is_one_undo_step(user, form):
    user.click_node("Burn")
    start = box_of(form, "Cost").center() + QPoint(110, 0)
    drag(user, form.viewport(), start, QPoint(0, -10), QPoint(0, -25))
    assert (user.strip(), text(user)) == ("Thaw: Run", FIRE.replace("cost: 2", "cost: 7"))
    drag(user, form.viewport(), box_of(form, "Wood -= 1").center(), QPoint(10, 0))
    assert "Wood -= 3" in text(user)
    user.keys("Ctrl+Z")
    user.keys("Ctrl+Z")
    assert (text(user), form.editor.isVisible()) == (FIRE, False)


def test_an_error_shows_in_place_and_keeps_what_was_typed(user, form):
    user.click_node("Run")
    user.fill("+ Add a condition", "Wood >")
    assert (form.editor.text(), form.editor.hasFocus(), text(user)) == ("Wood >", True, FIRE)
    assert [row.colour for row in form.rows].count("fails") == 2
    user.type(" 1")
    user.settle()
    assert (shown(user)["Wood > 1"], user.session.notifier.error) == ("✓ 2", "")
    user.fill("Run", "Burn")
    assert "There is already an action named 'Burn'." in shown(user)
    user.keys("Esc")
    assert "fails" not in [row.colour for row in form.rows]


@pytest.mark.parametrize(
    ("typed", "declared"),
    [
        ("Shod", "Shod: false"),
        ("Energy >= 1", "Energy: 0"),
        ("At == Camp", "At: {values: [Unknown, Camp]}"),
        ("Sky == Snow", "[Clear, Rain, Snow]"),
    ],
)
def test_an_unknown_name_is_declared_with_one_key(user, form, typed, declared):
    user.click_node("Run")
    user.fill("+ Add a condition", typed)
    user.keys("Return")
    user.settle()
    assert declared in text(user)
    assert f"requires: [{typed}]" in text(user)


def test_after_a_fix_the_keyboard_is_on_the_row_that_adds_the_next(user, form):
    user.click_node("Run")
    user.fill("+ Add a condition", "Shod and min(Wood, 1) > 0")
    user.keys("Return")
    user.settle()
    user.type("Heat > 0 or Shod and Warm")
    user.settle()
    requires = Draft("d.yaml", lambda _: text(user)).get(("actions", "Run", "requires"))
    assert requires == ["Shod", "min(Wood, 1) > 0", "Heat > 0 or Shod and Warm"]


def test_a_world_rule_is_added_edited_renamed_and_deleted(user, form):
    user.keys("W")
    user.type("cooling")
    user.settle()
    user.fill("+ Add an effect", "not Warm")
    user.fill("Or at random", "30")
    user.fill("cooling", "draught")
    rule = user.session.domain.world["draught"]
    assert (rule.every, rule.about_every, rule.effects[0].fact.name) == (None, 30, "Warm")
    user.keys("Esc")
    assert shown(user)["draught"] == "about every 30 s"
    user.fill("draught")
    user.fill("Delete")
    assert not user.session.domain.world


def test_the_group_of_an_included_action_is_written_without_its_file(user, domain_file):
    part = domain_file(FIRE, "fire.yaml")
    user.open(domain_file("include: fire.yaml"))
    select(user, "Run")
    for typed, group, written in [
        ("fire/legs", "fire/legs", ", group: legs"),
        ("feet", "fire/feet", ", group: feet"),
        ("fire", "fire", ""),
    ]:
        user.fill("Group", typed)
        assert shown(user)["Group"] == group
        own = user.session.document.editor.buffer_of(str(part)).text
        assert own == FIRE.replace("cost: 5", f"cost: 5{written}")


def test_a_kind_that_nothing_uses_yet_lists_its_candidates(user, form):
    user.keys("K")
    user.type("Tree")
    user.settle()
    user.fill("+ Add a candidate", "oak")
    assert (shown(user)["Tree"], "oak" in shown(user)) == ("1 candidate", True)


def test_the_keyboard_alone_fills_a_form(user, form):
    user.click_node("Run")
    user.fill("Cost", "4")
    user.keys("Tab")
    user.type("wo", enter=False)
    user.wait(form.completer.isVisible)
    user.keys("Tab")
    user.qtbot.keyClick(form.editor, Qt.Key.Key_Shift)
    user.type(" > 1")
    user.settle()
    user.keys("Tab")
    user.keys("Del")
    user.settle()
    assert "Run: {cost: 4, requires: [Wood > 1]}" in text(user)


def test_a_curve_is_made_and_its_points_are_dragged_added_and_removed(user, form):
    user.click_node("Thaw")
    user.fill("More")
    user.fill("Make it a curve", "Wood")
    plot = form.curve_editor
    assert plot.curve.points == ((0, 10), (2.5, 10), (5, 10))
    drag(user, plot, plot.position_of(0).toPoint(), QPoint(0, 20), QPoint(0, 200))
    assert "curve(Wood, (0, 0), (2.5, 10), (5, 10))" in text(user)
    assert user.read(user.window.panels.decision)["Thaw"].startswith("8 − 2")
    middle = plot.position_of(1).toPoint()
    for count in (2, 3):
        user.qtbot.mouseDClick(plot, LEFT, pos=middle)
        user.settle()
        assert len(user.session.domain.goals["Thaw"].priority.args) == 1 + 2 * count


def test_a_fact_becomes_a_belief_and_a_stored_fact_again(user, form):
    select(user, "Warm")
    user.fill("More")
    user.fill("Believed when", "Heat > 0")
    assert "Warm: {belief: [Heat > 0]}" in text(user)
    user.click(form.viewport(), box_of(form, "Heat > 0").topRight() + QPoint(-16, 12))
    user.settle()
    assert user.session.domain.facts["Warm"].belief is None


def test_a_kind_has_its_candidates_and_its_reservation(user, domain_file):
    user.open(domain_file(HAULING))
    user.click_node("Crate")
    user.fill("+ Add a candidate", "blue")
    user.fill("Plans reserve it")
    user.fill("Penalty", "barred")
    user.fill("blue")
    user.fill("Position", "1, 2.5")
    user.fill("weight", "7")
    user.fill("+ Add an attribute", "wet = true")
    user.fill("blue", "green")
    crate = user.session.domain.targets["Crate"]["green"]
    assert (crate.position, crate.attributes) == (
        (1, 2.5),
        {"weight": 7, "lifted": False, "wet": True},
    )
    assert ("Crate: {penalty: barred}" in text(user), shown(user)["Try weight"]) == (True, "7")


def test_modes_templates_and_settings_are_edited(user):
    user.open("guard_post")
    user.fill("More")
    user.fill("Most steps", "9")
    user.fill("Chooses goals by", "priority")
    user.click(modes := user.window.panels.modes, modes.box_of("Alert").center().toPoint())
    user.fill("+ Add an action", "Lean")
    user.fill("not SeesIntruder", "Noise < 0.5")
    user.fill("+ Add a transition", "Investigate")
    select(user, "CheckGate")
    user.fill("Stamina -= 10", "Stamina -= 20")
    domain = user.session.domain
    assert (domain.limits.max_depth, domain.selection) == (9, "priority")
    assert (domain.modes["Alert"].actions[-1], domain.modes["Alert"].transitions[1].to) == (
        "Lean",
        "Investigate",
    )
    assert "when: [Noise < 0.5, not IntruderKnown]" in text(user)
    assert [domain.actions[n].effects[1].value.value for n in ("CheckGate", "CheckTower")] == [
        20,
        10,
    ]


@pytest.mark.parametrize("sample", ["guard_post", "settlement"])
def test_a_field_holds_text_that_means_what_the_file_says(user, sample):
    user.open(sample)
    inspector, document = user.window.panels.inspector, user.session.document
    inspector.form.shows_more, domain, values = True, document.domain, {}
    nodes = (
        GraphNode(kind, name) for kind in NodeKind for name in [*declarations(domain, kind)][:5]
    )
    for node in (*nodes, None):
        user.session.navigation.selection = node
        values |= {row.editable.key: row.editable.text for row in inspector.rows() if row.editable}
    draft = Draft(document.editor.main_file)
    for field, typed in values.items():
        if (
            isinstance(field, FormField)
            and typed
            and field.input not in (Input.NAME, Input.PRESENCE)
        ):
            forms.write(draft, domain, field, typed)
    assert draft.changed
    assert draft.load() == domain


def test_the_table_has_keys_that_a_file_has():
    paths = {"Action": ("actions", "x"), "Goal": ("goals", "x"), "FactSpec": ("facts", "x")}
    paths |= {"Mode": ("modes", "x"), "ModeTransition": ("transitions", 0), "Domain": ()}
    paths |= {
        "WorldRule": ("world", "x"),
        "Reserve": ("reserve", "x"),
        "Target": ("targets", "x", "y"),
    }
    for owner, keys in forms.FORMS.items():
        for key in keys:
            assert describe_key((*paths[owner.__name__], *key.name.split("."))), key


def test_in_a_game_the_form_is_read_only_until_its_file_is_open(user, host, domain_file):
    game = host("woodcutter").attach()
    select(user, "ChopWood")
    assert "Open this domain’s file to edit it." in shown(user)
    assert not [row for row in user.window.panels.inspector.row_list.rows if "Add" in row.text]
    user.session.detach()
    user.open(domain_file(dumps(goap.sample("woodcutter"), "domain.yaml")))
    game.attach()
    select(user, "ChopWood")
    user.fill("+ Add a condition", "Dry")
    user.fill("Declare the fact")
    assert "Dry" in user.session.document.domain.facts
    assert {"Dry", "HasAxe"} <= shown(user).keys()

"""Building a domain on the graph."""

import pytest
from PySide6.QtCore import QPoint, Qt

import goap
from goap.analysis.graph.model import GraphNode, NodeKind
from studio.models.graph_edits import link_between
from studio.views.graph.painting import edge_shape

CAMP = """\
facts:
  Lit: false
  Wood: {min: 0, max: 5, initial: 0}
  At: {values: [Camp, Deep forest]}
  Cold: 3
  Held: {type: target}
targets: {Tree: {oak: {}}}
actions:
  Burn: {requires: [Wood >= 2], effects: [Lit, Cold -= 1]}
  Cook: {requires: [Lit]}
  Lift: {target: Tree}
goals:
  Eat: {}
"""
LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def canvas(user):
    return user.window.panels.graph.canvas


@pytest.fixture
def camp(user, domain_file):
    user.open(domain_file(CAMP))


def text(user):
    editor = user.session.document.editor
    return editor.texts[editor.main_file]


def drag_from(user, name, end):
    """Drag a node's handle to another node, or to a point."""
    box = user.box(name)
    start = QPoint(box.right(), box.center().y())
    user.drag(start, end if isinstance(end, QPoint) else user.box(end).topLeft() + QPoint(30, 10))
    user.settle()


def enter(user, typed, moves=0):
    for _ in range(moves):
        user.keys("Down")
    user.type(typed)
    user.settle()


def test_the_quick_start_changes_the_plan_of_the_starter(user):
    user.keys("Ctrl+N")
    user.pick("From a starter")
    assert user.session.moment.plan.steps == ("Forage", "Eat")
    user.keys("A")
    enter(user, "Buy")
    drag_from(user, "Buy", "HasFood")
    assert user.session.moment.plan.steps == ("Buy", "Eat")


def test_the_woodcutter_is_built_from_new_without_its_source(user, canvas, tmp_path):
    user.keys("Ctrl+N")
    user.pick("Empty")

    def add(name, x, y, moves=0):
        user.qtbot.mouseDClick(canvas.viewport(), LEFT, pos=QPoint(x, y))
        enter(user, name, moves)

    add("AxeOnRack", 100, 100, moves=1)
    assert (user.box("AxeOnRack").center() - QPoint(100, 100)).manhattanLength() <= 4
    user.fill("Initial value")
    for source, name, x, y, moves in [
        ("AxeOnRack", "GetAxe", 300, 100, 0),
        ("GetAxe", "HasAxe", 300, 220, 0),
        ("HasAxe", "ChopWood", 500, 220, 0),
        ("ChopWood", "HasWood", 500, 340, 0),
        ("HasWood", "DeliverWood", 700, 340, 0),
        ("DeliverWood", "WoodDelivered", 700, 460, 0),
        ("WoodDelivered", "Deliver", 900, 460, 1),
    ]:
        drag_from(user, source, QPoint(x, y))
        enter(user, name, moves)
    user.fill("Priority", "40")
    user.press("Add action")
    enter(user, "GatherBranches")
    user.fill("Cost", "8")
    for pair in (
        "GatherBranches HasWood",
        "HasAxe GetAxe",
        "GetAxe AxeOnRack",
        "DeliverWood HasWood",
    ):
        drag_from(user, *pair.split())
    add("Energy", 100, 600, moves=2)
    for label, typed in ("Minimum", "0"), ("Maximum", "100"), ("Initial value", "100"):
        user.fill(label, typed)
    drag_from(user, "Energy", "ChopWood")
    enter(user, "25")
    drag_from(user, "ChopWood", "Energy")
    user.keys("Return")
    user.fill("Cost", "4")
    user.click_node("GetAxe")
    for keys in ("E", "Tab", "Tab"):
        user.keys(keys)
    enter(user, "2")
    canvas.setFocus()
    user.keys("A")
    enter(user, "Sleep")
    user.fill("+ Add an effect", "Energy = 100")
    user.fill("Cost", "5")
    drag_from(user, "Energy", QPoint(400, 680))
    enter(user, "Rest", moves=1)
    user.keys("Return")
    user.fill("+ Add a condition", "")
    user.keys("Tab")
    enter(user, "Energy < 45")
    user.fill("Priority", "60")

    costs = [user.session.moment.plan.cost]
    for fact in ("AxeOnRack", "HasAxe"):
        user.change(user.window.panels.state, fact)
        costs.append(user.session.moment.plan.cost)
    assert costs == [7, 9, 5]
    assert not any(
        type(view).__name__ == "SourceView" for view in user.window.panels.views.values()
    )
    user.keys("Ctrl+S")
    user.name_files(tmp_path / "built.yaml")
    built, sample = goap.load(tmp_path / "built.yaml"), goap.sample("woodcutter")
    for name, action in sample.actions.items():
        own = built.actions[name]
        assert (own.requires, own.effects, own.cost) == (
            action.requires,
            action.effects,
            action.cost,
        )
    assert built.goals["Rest"] == sample.goals["Rest"]


@pytest.mark.parametrize(
    ("source", "target", "added"),
    [
        ("Lit", "Burn", "not Lit"),
        ("Cook", "Lit", "not Lit"),
        ("Burn", "Wood", "Wood -= 2"),
        ("Cook", "Wood", "Wood += 1"),
        ("Wood", "Eat", "Wood >= 5"),
        ("Cold", "Eat", "Cold <= 0"),
        ("At", "Cook", "At == 'Deep forest'"),
        ("Lift", "Held", "Held = target"),
        ("Held", "Cook", "Held != none"),
        ("Tree", "Eat", "Tree"),
        ("Burn", "Eat", None),
    ],
)
def test_a_connection_suits_the_type_and_the_action(source, target, added):
    domain = goap.loads(CAMP)
    kinds = dict.fromkeys(domain.facts, "fact") | dict.fromkeys(domain.actions, "action")
    kinds |= {"Eat": "goal", "Tree": "target"}
    link = link_between(domain, *(GraphNode(NodeKind(kinds[n]), n) for n in (source, target)))
    assert (link and link.text) == added


def test_a_node_that_is_dropped_on_another_is_connected_and_stays(user, camp):
    before = user.box("Lit")
    start, end = before.center(), user.box("Eat").center()
    user.drag(start, end)
    user.settle()
    assert (user.session.domain.goals["Eat"].wants[0].name, user.box("Lit")) == ("Lit", before)


def test_a_fact_is_connected_from_its_line_on_a_card_or_by_its_name(user, canvas, camp):
    box = user.box("Burn")
    line = QPoint(box.left(), box.top() + round(33 * canvas.zoom))
    user.drag(line, user.box("Lift").center())
    user.settle()
    enter(user, "3")
    drag_from(user, "Cook", user.box("Burn").topLeft() + QPoint(40, round(33 * canvas.zoom)))
    drag_from(user, "Lift", QPoint(5, 5))
    enter(user, "Lit")
    assert "Lift: {target: Tree, requires: [Wood >= 3], effects: [Lit]}" in text(user)
    assert "Cook: {requires: [Lit], effects: [Wood += 1]}" in text(user)


def test_a_new_node_and_its_connection_are_one_undo_step(user, camp):
    drag_from(user, "Cook", QPoint(40, 20))
    enter(user, "Fed")
    assert "effects: [Fed]" in text(user)
    user.keys("Ctrl+Z")
    assert text(user) == CAMP


def test_an_enum_a_kind_and_a_mode_are_added_and_a_taken_name_is_refused(user, canvas, camp):
    user.press("Add fact")
    enter(user, "Sky", moves=2)
    enter(user, "Clear, Rain")
    for key, name in ("K", "Rock"), ("M", "Calm"), ("A", "Burn"):
        canvas.setFocus()
        user.keys(key)
        enter(user, name)
    domain = user.session.domain
    assert domain.facts["Sky"].type.values == ("Clear", "Rain")
    assert ([*domain.targets], [*domain.modes]) == (["Tree", "Rock"], ["Calm"])
    assert "already an action named 'Burn'" in user.session.notifier.error


def test_several_nodes_are_grouped_duplicated_and_deleted(user, canvas, camp):
    for name in ("Burn", "Lift", "Lit", "Lift"):
        user.qtbot.mouseClick(canvas.viewport(), LEFT, SHIFT, user.box(name).center())
    assert {name for name, look in user.looks().items() if look.selected} == {"Burn", "Lit"}
    user.fill("Group")
    user.answer("Group", "fire")
    user.fill("Duplicate")
    assert (
        user.session.domain.facts["Lit2"].group
        == user.session.domain.actions["Burn2"].group
        == "fire"
    )
    area = canvas.viewport().rect().adjusted(2, 2, -2, -2)
    user.qtbot.mousePress(canvas.viewport(), LEFT, SHIFT, area.topLeft())
    user.qtbot.mouseRelease(canvas.viewport(), LEFT, SHIFT, area.bottomRight())
    user.keys("Del")
    user.settle()
    assert not user.looks()


def test_nodes_that_are_selected_together_move_together(user, canvas, camp):
    before, step = {name: user.box(name).center() for name in user.looks()}, QPoint(20, 400)
    for name in ("Burn", "Lit"):
        user.qtbot.mouseClick(canvas.viewport(), LEFT, SHIFT, before[name])
    user.drag(before["Lit"], before["Lit"] + step)
    user.settle()
    moved = {name: user.box(name).center() - at for name, at in before.items()}
    assert {name for name, by in moved.items() if by.manhattanLength() > 2} == {"Burn", "Lit"}
    assert (moved["Burn"] - moved["Lit"]).manhattanLength() <= 2


@pytest.mark.parametrize(
    ("ends", "old", "new"),
    [
        (["Wood", "Burn"], "requires: [Wood >= 2], ", ""),
        (["Burn", "Lit"], "[Lit, Cold", "[Cold"),
        (["Tree", "Lift"], "{target: Tree}", "{}"),
    ],
)
def test_delete_removes_only_a_selected_edge(user, canvas, camp, ends, old, new):
    edge = next(edge for edge in canvas.drawing.lasting if [end.name for end in edge] == ends)
    middle = edge_shape(canvas.drawing.route(edge))[0].pointAtPercent(0.6)
    user.click(canvas.viewport(), canvas.mapFromScene(middle))
    assert canvas.selected_edge == edge
    canvas.setFocus()
    user.keys("Del")
    user.settle()
    assert (text(user), canvas.selected_edge) == (CAMP.replace(old, new), None)


def test_an_unconnected_node_fades_no_other_and_a_file_has_no_shading(user, camp):
    user.click_node("Eat")
    assert not any(look.faded for look in user.looks().values())
    assert user.buttons().keys() & {"Lay out", "Shade by use"} == {"Lay out"}


def test_a_renamed_node_keeps_its_place(user, camp):
    before = user.box("Cook").center()
    user.click_node("Cook")
    user.fill("Cook", "Boil")
    assert (user.box("Boil").center(), user.look("Boil").selected) == (before, True)


def test_pddl_has_no_handles_and_its_form_says_why(user, canvas, domain_file):
    domain = "(define (domain d) (:predicates (lit)) (:action burn :effect (lit)))"
    problem = "(define (problem p) (:domain d) (:goal (lit)))"
    user.open(domain_file(domain, "d.pddl"), domain_file(problem, "p.pddl"))
    user.click_node("burn")
    assert [*canvas.handles_of(user.session.navigation.selection)] == []
    assert "Add action" not in user.buttons()
    assert "This domain is PDDL" in user.says(user.window.panels.inspector)

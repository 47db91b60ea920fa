from goap.analysis.checks import Severity

SMITH = """\
facts: {Heat: {type: int, min: 0, max: 9, initial: 5}, Sword: false, Spare: false}
actions:
  Forge: {effects: Sword}
  Idle: {cost: 2}
goals: {Arm: {wants: Sword, when: Heat > 2}}
"""


def test_a_clean_domain_says_so_and_has_no_panel(user):
    user.open("woodcutter")
    assert user.window.toolbar.status.text().endswith("no problems")
    assert not user.window.panels.problems.isVisible()


def test_findings_are_listed_marked_on_the_graph_and_put_on_their_lines(user, domain_file):
    user.open(domain_file(SMITH))
    shown = user.read(user.window.panels.problems)
    assert shown["✗ no-effects"] == "domain.yaml:4"
    assert any(text.startswith("Try: ") for text in shown)
    marks = {name: look.severity for name, look in user.looks().items() if look.severity}
    assert marks == {"Idle": Severity.ERROR, "Spare": Severity.WARNING}

    user.click_row(user.window.panels.problems.row_list, "✗ no-effects")
    assert user.look("Idle").selected
    user.keys("Alt+5")
    assert "Idle" in user.window.panels.source.edit.messages[4].message


def test_a_large_domain_is_checked_too(user, domain_file):
    others = "".join(f"  Idle{n}: {{cost: 2}}\n" for n in range(70))
    user.open(domain_file(SMITH.replace("  Idle:", f"{others}  Idle:")))
    assert user.read(user.window.panels.problems)["PROBLEMS"].startswith("71 errors")


def test_a_finding_about_a_sampled_state_says_so_and_leads_there(user, domain_file):
    user.open(domain_file(SMITH))
    assert any("sampling" in text for text in user.read(user.window.panels.problems))
    user.click_row(user.window.panels.problems.row_list, "Go to that state")
    user.settle()
    assert user.strip().startswith("No goal is both relevant and unmet")


def test_beside_the_source_the_problems_get_the_room_that_the_inspector_leaves(user, domain_file):
    user.open(domain_file("facts: {Lit: false}"))
    inspector, problems = user.window.panels.inspector, user.window.panels.problems
    user.wait(problems.isVisible)
    roomy = inspector.height()
    user.keys("Alt+5")
    user.wait(lambda: problems.height() > 2 * inspector.height())
    user.keys("Alt+1")
    user.wait(lambda: inspector.height() == roomy)

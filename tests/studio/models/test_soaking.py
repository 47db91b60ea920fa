"""Soaks in the studio, and the runs that findings and failed tests open."""

import multiprocessing

from tests.support.small_worlds import NOISE, logger_text

STUCK = logger_text(NOISE, "breaks: {about_every: 90, effects: not Axe}")


def test_a_finding_is_listed_and_opens_its_run_at_its_moment(user, domain_file):
    user.open(domain_file(STUCK))
    user.press("Soak")
    user.settle()
    problems, session = user.window.panels.problems, user.session
    assert user.read(problems)["SOAK"] == "1 error"
    assert "Cause: breaks at" in user.says(problems)

    user.click_row(problems.row_list, "Open the run")
    user.settle()
    moment, path = session.moment, session.live.playback.recording.path
    [finding] = session.document.diagnostics.soak.findings
    assert (moment.t, moment.state["Axe"]) == (finding.shortest.symptom.t, False)
    assert moment.choice.plan.status == "unreachable"
    assert [source.title for source in session.preferences.recent] == ["domain.yaml"]

    user.press("Detach")
    user.append("min_cost: 1")
    user.wait(lambda: "SOAK, BEFORE YOUR EDITS" in user.read(problems))
    assert not path.parent.exists()


def test_a_soak_shows_its_progress_and_can_be_cancelled(user):
    user.open("forester")
    user.keys("Ctrl+Shift+Return")
    user.wait(lambda: user.status().startswith("Soaking: "))
    user.press("Cancel")
    user.wait(lambda: not multiprocessing.active_children())
    assert (user.status(), user.session.document.diagnostics.soak) == ("Cancelled", None)


def test_a_failed_run_opens_at_the_time_of_its_failure(user, domain_file):
    test = "tests: {stays out: {run: 99, at: {7: {Storm: true}}, never: GoIn}}"
    user.open(domain_file(logger_text() + test))
    user.click_row(user.window.panels.problems.row_list, "Open the run")
    user.settle()
    assert (user.session.moment.t, user.session.moment.action) == (7.05, "GoIn")


def test_a_failed_decision_opens_with_the_whole_set_up_of_its_test(user, domain_file):
    test = "tests: {eats: {state: {Hungry: true}, disabled: Eat, chosen: Feed}}"
    user.open(domain_file(logger_text().replace("Spare: true, ", "") + test))
    user.click_row(user.window.panels.problems.row_list, "Go to that state")
    user.settle()
    assert (user.session.what_if.changes.disabled, user.strip()) == ({"Eat"}, "Work: Chop")

"""The Report page, the lanes of all agents, bookmarks and clips."""

import pytest

import goap
from goap.history.recording import Recording
from tests.support.games import Game, timed

DOMAIN = """
name: camp
facts: {Cold: true, Lit: false}
actions:
  Light: {effects: Lit, duration: 1}
  Pray: {effects: Lit, cost: 900, requires: Lit}
goals:
  Warm: {wants: Lit, when: Cold, then: not Lit}
"""


def camp(agents=3, wet=True):
    """The second agent's steps fail, if it is `wet`."""

    def behave(owner, step):
        return step.fail("wet") if wet and owner == 2 else timed(owner, step)

    game = Game(DOMAIN, behave, name="Camper 1")
    for number in range(2, agents + 1):
        game.crowd.add(game.brain, number, name=f"Camper {number}")
    return game


def record(path, game, ticks=200):
    with goap.record(game.crowd, path):
        game.tick(ticks)
    return path


@pytest.fixture
def recording(tmp_path):
    return record(tmp_path / "wet.goaprec", camp())


def show_report(user):
    user.keys("Alt+7")
    report = user.window.panels.report
    user.wait(lambda: report.row_list.rows and user.session.live.report)
    return report


def test_a_figure_leads_to_its_moments(user, recording):
    user.open(recording)
    report = show_report(user)
    assert "1 action never ran: Pray" in user.says(report)
    user.click_row(report.row_list, "Light: wet", on_value=True)
    user.wait(report.moments.isVisible)
    user.click_row(report.moments, "Camper 2")
    live = user.session.live
    failures = live.history.events(kind=goap.events.ActionFailed, newest_first=True)
    assert (live.agent, live.time) == ("Camper 2", next(failures).t)


def test_the_report_follows_a_game_and_is_saved_as_a_page(user, host, tmp_path):
    game = host(camp().crowd).attach()
    report = show_report(user)
    game.run(20)
    user.wait(lambda: "Light: wet" in user.read(report))
    assert report.curves.isVisible()
    user.press("Save as a web page")
    user.name_files(page := tmp_path / "camp.html")
    assert "Light: wet" in page.read_text("utf-8")


def test_a_moment_of_the_compared_run_opens_that_run(user, recording, tmp_path):
    user.open(dry := record(tmp_path / "dry.goaprec", camp(wet=False)))
    report = show_report(user)
    user.choose("Compare with", "a recording")
    user.name_files(recording)
    user.wait(lambda: user.read(report).get("Light: wet", "").startswith("0 | "))
    user.click_row(report.row_list, "Light: wet")
    user.wait(report.moments.isVisible)
    user.click_row(report.moments, "Camper 2")
    user.settle()
    live = user.session.live
    assert (live.history.path, live.compared.path, live.agent) == (recording, dry, "Camper 2")


def test_only_the_agents_in_view_have_lanes_and_a_click_follows_one(user, tmp_path):
    user.open(record(tmp_path / "crowd.goaprec", camp(60), ticks=50))
    user.keys("Alt+A")
    user.wait(lambda: "Camper 3" in user.lanes() and user.lanes()["Camper 3"].bars)
    lanes = user.lanes()
    assert len(lanes) < 20
    assert lanes["Camper 3"].bars[0].label == "Warm"
    assert (lanes["Camper 2"].marks[0].label, lanes["Camper 3"].marks) == ("Light failed: wet", ())
    user.click_timeline(2.5, "Camper 3")
    assert (user.session.live.agent, round(user.session.live.time, 1)) == ("Camper 3", 2.5)
    user.session.navigation.follow("Camper 60")
    user.wait(lambda: "Camper 60" in user.lanes() and user.lanes()["Camper 60"].bars)
    user.keys("Alt+A")
    assert next(iter(user.lanes())) == "Goal"


def test_a_bookmark_is_there_when_the_recording_opens_again(user, recording):
    user.open(recording)
    user.session.navigation.visit("Camper 2", 4)
    user.keys("Alt+Shift+K")
    user.answer("Save", "Stuck & <b>")
    assert user.lanes()["Bookmarks"].marks[0][:2] == (4, "Stuck & <b>")
    user.open(recording)
    user.keys("Alt+K")
    user.pick("Camper 2 at 4.0 s")
    assert (user.session.live.agent, user.session.live.time) == ("Camper 2", 4)
    user.keys("Alt+Shift+K")
    user.answer("Remove")
    with Recording(recording) as again:
        assert again.bookmarks == {}


def test_a_bookmark_on_a_read_only_recording_outlasts_the_studio(studio, recording, monkeypatch):
    before = recording.read_bytes()
    with studio() as user, monkeypatch.context() as patch:
        user.open(recording)
        patch.setattr("os.access", lambda *_: False)  # An administrator may write any file.
        user.keys("Alt+Shift+K")
        user.answer("Save", "Odd")
        assert user.status().startswith("Bookmarked in your settings")
    with studio() as user:
        user.open(recording)
        assert [*user.session.live.history.bookmarks.values()] == ["Odd"]
    assert recording.read_bytes() == before


def test_a_clip_has_the_listed_agents_for_the_typed_period(user, host, tmp_path):
    host(camp().crowd).attach().run(20)
    user.keys("Ctrl+Shift+A")
    user.type("camper 1, camper 3", enter=False)
    user.keys("Alt+Shift+X")
    user.answer("The 2 listed", "9 to 2")
    assert "two times" in user.dialog().error_label.text()
    user.dialog().line.clear()
    user.answer("The 2 listed", "2 to 9")
    user.name_files(path := tmp_path / "clip.goaprec")
    with Recording(path) as clip:
        assert ([*clip.agents], clip.start, clip.now) == (["Camper 1", "Camper 3"], 2, 9)


def test_a_recording_that_ends_in_idling_opens_on_the_last_step(user, tmp_path):
    game = camp(1)
    with goap.record(game.crowd, path := tmp_path / "idle.goaprec"):
        game.tick(50)
        game.facts["Cold"] = False
        game.tick(900)
    user.open(path)
    assert user.session.moment.action == "Light"
    assert user.window.panels.timeline.period[0] < 4


def test_the_graph_is_shaded_by_use(user, recording):
    user.open(recording)
    user.keys("Alt+Shift+U")
    user.wait(lambda: user.look("Pray").detail == "unused")
    started = len([*user.session.live.history.events(kind=goap.events.ActionStarted)])
    assert (user.look("Light").detail, user.look("Light").shade) == (f"× {started}", 1)
    user.keys("Alt+Shift+U")
    assert (user.look("Pray").detail, user.look("Light").shade) == ("cost 900", 0)


def test_the_map_shows_where_the_listed_agents_went_stayed_and_failed(user, tmp_path):
    game = camp(2)

    def markers():
        yield goap.link.Marker((min(game.crowd.time, 10), 0), agent="Camper 1")
        yield goap.link.Marker((5, 8), agent="Camper 2")

    with goap.record(game.crowd, path := tmp_path / "map.goaprec", markers=markers):
        game.tick(400)
    user.open(path)
    user.keys("Alt+6")
    user.choose("Layers", "Time spent")
    user.session.navigation.seek(8)
    canvas = user.window.panels.world.canvas
    user.wait(lambda: all(canvas.layers) and canvas.layers.trails["Camper 1"])
    trails, heat, failures, flags = canvas.layers
    assert (trails["Camper 1"][0][0], trails["Camper 1"][-1][0]) == pytest.approx((0, 8), abs=0.3)
    assert sorted(heat.seconds.flat)[-2:] == pytest.approx([30, 40], abs=1)
    assert ({each.position for each in failures}, [*flags]) == ({(5, 8)}, ["Camper 2"])
    canvas.repaint()
    [badge] = canvas.badges
    at = badge.box.center().toPoint()
    assert "Light failed: wet" in canvas.tooltip_lines(at)[0]
    user.click(canvas.viewport(), at)
    assert (user.session.live.agent, user.session.live.time) == ("Camper 2", failures[0].event.t)
    user.keys("Ctrl+Shift+A")
    user.type("camper 1", enter=False)
    user.wait(lambda: not canvas.layers.failures and canvas.layers.heat.seconds.max() < 35)

"""The one line that says what is open and how it is doing. It is elided, so news is first."""

from goap.search.result import format_count
from studio.models.game.control import file_differs
from studio.models.game.live import LiveModel
from studio.models.rows import ColourRole
from studio.models.session import Page, Session
from studio.models.wording import seconds


def status_line(session: Session) -> tuple[str, ColourRole]:
    document, live = session.document, session.live
    if session.jobs.blocking:
        return f"{session.jobs.blocking[0]}…", "selection"
    if document is not None and (deleted := document.editor.deleted_names):
        return f"✗ {deleted} was deleted", "fails"
    if document is not None and document.diagnostics.errors:
        return f"✗ {document.source.title} does not load", "fails"
    if live is not None:
        return _of_a_game(session, live)
    if session.notifier.status:
        return session.notifier.status, "holds"
    if document is not None:
        clean = document.diagnostics.findings == ()
        return document.source.title + (" · ✓ no problems" if clean else ""), "dim"
    return "", "dim"


def _of_a_game(session: Session, live: LiveModel) -> tuple[str, ColourRole]:
    name, connection, remark = live.name, live.connection, session.notifier.status
    if live.run is not None and not remark:
        number = f"run {live.earlier_runs.index(live.run) + 1}"
        if session.navigation.page is not Page.SEARCH and live.what_if is None:
            return f"Restarted since {number} · F8 goes live", "selection"
        text, ink = _of_a_moment(session, live)
        return f"{text} · {number}", ink
    ended = connection is not None and connection.client.closed
    if remark:
        return (f"Disconnected · {remark}", "fails") if ended else (remark, "holds")
    if live.held_at is not None:
        return _of_a_moment(session, live)
    if connection is None:
        return f"Recorded · {name} · {seconds(live.history.now - live.history.start)}", "text"
    if ended:
        return f"Disconnected · {name}", "fails"
    if live.client is None or live.client.silent:
        return f"Waiting for {name} to answer…", "dim"
    if connection.is_catching_up:
        return f"Catching up with {name}…", "selection"
    if live.controls.hit is not None:
        return f"At a breakpoint · {name}", "fails"
    paused = live.controls.paused
    state = "Paused" if paused else "● Recording" if connection.recorder else "● Live"
    state += " · recording" if paused and connection.recorder else ""
    if file_differs(session):
        return f"{state} · file differs", "changed"
    return (
        f"{state} · {name} · {format_count(live.agent_count, 'agent')}",
        "text" if paused else "holds",
    )


def _of_a_moment(session: Session, live: LiveModel) -> tuple[str, ColourRole]:
    """It may be all that names the agent, and says how the game is doing meanwhile."""
    parts, connection = [f"{live.agent} at {seconds(live.time)}"], live.connection
    problem, same = session.stepper.problem, session.stepper.matches_record
    ink: ColourRole = "selection"
    if live.what_if is not None and not live.what_if.model.is_untouched:
        parts, ink = ["What if", *parts], "changed"
    elif session.navigation.page is Page.SEARCH and problem and not problem.is_varied:
        if live.audit is not None:
            parts.append("the studio’s own search")
        elif session.stepper.cannot_repeat:
            parts, ink = ["Today’s search, not the game’s", *parts], "changed"
        elif same is not None and (moment := session.game_moment) and moment.choice:
            verdict = "✓ As in the game" if same else "✗ Unlike the game’s"
            parts = [verdict, f"{live.agent} at {seconds(moment.choice.t)}"]
            ink = "holds" if same else "fails"
    if connection is not None and live.run is None:
        doings = {
            "disconnected": connection.client.closed,
            "paused": live.controls.paused,
            "recording": connection.recorder,
        }
        parts += filter(doings.get, doings)
    return " · ".join(parts), ink

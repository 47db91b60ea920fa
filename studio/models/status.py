"""The status lines of the toolbar and of live tuning. They may be cut, so what matters is first."""

from typing import NamedTuple

from goap.formats.document import join_names
from goap.search.result import format_count
from studio.models.game.connection import refusal_text
from studio.models.game.control import file_differs
from studio.models.game.live import LiveModel
from studio.models.rows import ColourRole
from studio.models.session import Page, Session
from studio.models.wording import seconds


class TuningLine(NamedTuple):
    """What the live tuning bar says, and which step it offers."""

    text: str
    colour: ColourRole = "dim"
    lacks_file: bool = False
    awaits_push: bool = False


def tuning_line(session: Session) -> TuningLine:
    """Return whether the game has the edits, or else why not."""
    pusher, name = session.pusher, session.domain.name if session.domain else ""
    if pusher is None or pusher.project.named(name) is None:
        text = f"Open the file of {name or 'its domain'} to tune it while the game runs."
        return TuningLine(text, lacks_file=True)
    unsent = pusher.unsent()
    if broken := [each.domain.name for each in pusher.documents if each.diagnostics.errors]:
        return TuningLine(f"✗ Errors in {join_names(broken)} keep it from the game.", "fails")
    for document, diff in unsent.items():
        if cause := pusher.refusals.get(document):
            return TuningLine(f"✗ {refusal_text(' '.join(cause.split()))}", "fails")
        names = join_names([each.domain.name for each in unsent])
        return TuningLine(f"Not pushed to {names}: the text {diff}.", "changed", awaits_push=True)
    if edits := pusher.edits:
        files = [n for n, buffer in pusher.project.editor.buffers.items() if buffer in edits]
        titles = join_names([*map(pusher.project.editor.title_of, files)])
        users = [each.domain.name for each in pusher.documents if edits.keys() & each.buffers]
        shared = f", in {join_names(users)}" * (len(users) > 1)
        return TuningLine(f"The game runs your unsaved edits of {titles}{shared}.", "changed")
    if session.is_live_tuning:
        return TuningLine("On: edits in the inspector and on the graph reach the game at once.")
    return TuningLine("Off: edits wait until you push them.")


def status_line(session: Session) -> tuple[str, ColourRole]:
    """Return the text and colour of the line that says what is open and how it is doing."""
    document, live = session.document, session.live
    for name, progress in session.jobs.progress.items():
        return f"{name}: {progress}…", "selection"
    if session.jobs.blocking:
        return f"{session.jobs.blocking[0]}…", "selection"
    if document is not None and (deleted := document.editor.deleted_names):
        return f"✗ {deleted} was deleted", "fails"
    if document is not None and document.diagnostics.errors:
        return f"✗ {document.source.title} does not load", "fails"
    if live is not None:
        return _game_status(session, live)
    if session.notifier.status:
        return session.notifier.status, "holds"
    if document is not None:
        clean = document.diagnostics.findings == () and not document.diagnostics.has_problems
        return document.source.title + (" · ✓ no problems" if clean else ""), "dim"
    return "", "dim"


def _game_status(session: Session, live: LiveModel) -> tuple[str, ColourRole]:
    name, connection, message = live.name, live.connection, session.notifier.status
    if live.run is not None and not message:
        number = f"run {live.earlier_runs.index(live.run) + 1}"
        if session.navigation.page is not Page.SEARCH and live.what_if is None:
            return f"Restarted since {number} · F8 goes live", "selection"
        text, colour = _moment_status(session, live)
        return f"{text} · {number}", colour
    ended = connection is not None and connection.client.closed
    if message:
        return (f"Disconnected · {message}", "fails") if ended else (message, "holds")
    if live.held_at is not None:
        return _moment_status(session, live)
    if connection is None:
        return f"Recorded · {name} · {seconds(live.history.now - live.history.start)}", "text"
    if ended:
        return f"Disconnected · {name}", "fails"
    if connection.client.silent:
        return f"{name} is not ticking · Unity needs Run In Background", "changed"
    if live.client is None:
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
    agents = format_count(live.agent_count, "agent")
    return f"{state} · {name} · {agents}", "text" if paused else "holds"


def _moment_status(session: Session, live: LiveModel) -> tuple[str, ColourRole]:
    """Return the status for a time in the past: the agent, the time and the game's state."""
    parts, connection = [f"{live.agent} at {seconds(live.time)}"], live.connection
    problem, same = session.stepper.problem, session.stepper.matches_record
    colour: ColourRole = "selection"
    if live.what_if is not None and not live.what_if.model.is_untouched:
        parts, colour = ["What if", *parts], "changed"
    elif session.navigation.page is Page.SEARCH and problem and not problem.is_varied:
        if live.audit is not None:
            parts.append("the studio’s own search")
        elif session.stepper.cannot_repeat:
            parts, colour = ["Today’s search, not the game’s", *parts], "changed"
        elif same is not None and (moment := session.game_moment) and moment.choice:
            verdict = "✓ As in the game" if same else "✗ Unlike the game’s"
            parts = [verdict, f"{live.agent} at {seconds(moment.choice.t)}"]
            colour = "holds" if same else "fails"
    if connection is not None and live.run is None:
        states = {
            "disconnected": connection.client.closed,
            "paused": live.controls.paused,
            "recording": connection.recorder,
        }
        parts += filter(states.get, states)
    return " · ".join(parts), colour

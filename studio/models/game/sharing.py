"""Saves parts of a run, to keep or share: bookmarks, clips, and the report as a web page."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Final

from goap.formats.saving import OverwriteError
from goap.history.recording import SUFFIX, Recording
from goap.history.recording.clip import Clip
from goap.history.source import Bookmark
from goap.report.page import write_page
from goap.search.result import format_count
from studio.models.game.live import LiveModel
from studio.models.jobs import CancelToken, single_result
from studio.models.notifier import Notifier, Question
from studio.models.settings import Preferences
from studio.models.wording import seconds

_PERIOD: Final = re.compile(r"(\d*\.?\d+) *s? *(?:to|-|–) *(\d*\.?\d+) *s?")


def ask_for_bookmark(notifier: Notifier, preferences: Preferences, live: LiveModel) -> None:
    """Ask for a comment on the followed agent at the time in view, and keep it."""
    history, t, agent = live.history, live.time, live.agent or ""

    def keep(comment: str) -> None:
        history.set_bookmark(bookmark := Bookmark(t, agent, comment))
        done = "Bookmarked" if comment else "Removed the bookmark"
        if isinstance(history, Recording):
            keep_aside = partial(preferences.set_bookmark, history, bookmark)
            keep_aside(is_in_file=False)

            def on_saved(_: object) -> None:
                keep_aside(is_in_file=True)
                notifier.show_status(done)

            notifier.jobs.start(
                f"Saving the bookmark of {agent} at {t} s",
                single_result(history.save_bookmark, bookmark),
                on_saved,
                lambda _: notifier.show_status(f"{done} in your settings: cannot write the file"),
            )
        elif live.connection and live.connection.recorder and not live.run:
            notifier.show_status(done)
        else:
            notifier.show_status(f"{done}. Record, or save a clip, to keep it")

    old = history.bookmarks.get((t, agent), "")
    answers = {"Save": lambda typed: keep(typed.strip() or "bookmark")}
    answers |= {"Remove": lambda _: keep("")} if old else {}
    text = f"{agent} at {seconds(t)}"
    notifier.ask(Question("Bookmark", text, answers, ("Comment", old), risky=False))


def ask_for_clip(notifier: Notifier, live: LiveModel, start: float, end: float) -> None:
    """Ask which agents and which period a clip has, suggesting `start` to `end`, and save it."""
    history = live.history

    def period(typed: str) -> tuple[float, float] | None:
        if match := _PERIOD.fullmatch(typed.strip()):
            first, last = max(float(match[1]), history.start), min(float(match[2]), history.now)
            return (first, last) if first < last else None
        return None

    def validate(typed: str) -> str:
        whole = f"{history.start:.1f} to {history.now:.1f}"
        return "" if period(typed) else f"Give two times in seconds, within {whole}."

    def save(agents: Sequence[str], typed: str) -> None:
        save_clip(notifier, live, agents, *period(typed) or (start, end))

    answers = {"The followed agent": partial(save, [live.agent or ""])}
    if (listed := live.listed_names()) and listed != [live.agent]:
        answers[f"The {format_count(len(listed), 'listed agent')}"] = partial(save, listed)
    text = "A clip is a recording of some agents. To choose them, filter the list of agents first."
    entry = "Seconds", f"{start:.1f} to {end:.1f}"
    notifier.ask(Question("Save a clip", text, answers, entry, risky=False, validate=validate))


def save_clip(
    notifier: Notifier, live: LiveModel, agents: Sequence[str], start: float, end: float
) -> None:
    """Ask for a file, and write these agents' part of the history to it."""
    known, name = live.history.agents, live.name
    clip = Clip(live.history, [agent for agent in agents if agent in known], start, end)

    def work(path: Path, cancelled: CancelToken) -> Iterator[str]:
        clip.write(path, name, lambda done: cancelled.report(f"{done:.0%}"))
        yield f"Saved {path.name}"

    def on_chosen(typed: str) -> None:
        job = f"Saving {(path := Path(typed)).name}", partial(work, path), notifier.show_status
        notifier.confirm_replacing(path, partial(notifier.jobs.start, *job))

    suggestion = Path(f"{name} clip{SUFFIX}")
    notifier.ask(Question("Save a clip", "", {"Save": on_chosen}, file=suggestion))


def save_report(notifier: Notifier, live: LiveModel, path: Path, *, force: bool = False) -> None:
    """Write the report as a web page. Ask before replacing anything but an earlier one."""
    report = live.report

    def work(_: CancelToken) -> Iterator[bool]:
        try:
            if report is not None:
                write_page(report, path, force=force)
                yield True
        except OverwriteError:
            yield False

    def on_done(is_written: bool) -> None:
        if is_written:
            notifier.show_status(f"Saved {path.name}")
        else:
            notifier.confirm_replacing(path, partial(save_report, notifier, live, path, force=True))

    notifier.jobs.start("Saving the report", work, on_done)

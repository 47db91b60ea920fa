"""Live tuning: sends a project's edited domains to the game, and takes the edits back.

While the game has a document's version, each edit by `Document.apply` is pushed at once. Text that
is typed or changed on disk may be half done, so it waits for the user to push it.

One push is under way at a time, and only the latest version of a domain waits behind it. A reload
delays the game's tick, so after each the game is left alone for half of the time that it took.
"""

import time
from collections.abc import Mapping
from typing import Final, NamedTuple

from goap.formats.document import DomainDiff, diff_domains
from goap.formats.saving import TextFile
from goap.link.client import Client, push_request
from goap.link.messages import Control, PushDomain
from goap.model.domain import Domain
from studio.models.document import Document
from studio.models.editor import Buffer
from studio.models.game.connection import refusal_text
from studio.models.game.live import LiveModel
from studio.models.jobs import PUSH_JOB, single_result
from studio.models.notifier import Notifier
from studio.models.project import Project

_ANSWER_SECONDS: Final = 5.0
"""How long a game that is ticking may take to report a pushed domain."""
_MAX_REST_SECONDS: Final = 2.0


class _Version(NamedTuple):
    """A document's text at one time."""

    texts: Mapping[str, str]
    raw_changes: int

    @classmethod
    def of(cls, document: Document) -> "_Version":
        return cls(document.loaded.texts, sum(each.raw_changes for each in document.buffers))


class _Push(NamedTuple):
    document: Document
    domain: Domain
    replaces: str | None
    is_asked_for: bool


class _SentPush(NamedTuple):
    push: _Push
    before: Domain | None
    """The game's domain that it is to replace."""
    at: float


class DomainPusher:
    """Keeps the domains of one run of a game in step with the documents of one project."""

    def __init__(
        self,
        notifier: Notifier,
        project: Project,
        live: LiveModel,
        client: Client,
        ignored: tuple[str, ...],
    ) -> None:
        """`ignored` are the keys of a domain that have no effect on this game."""
        self._notifier, self._live, self._ignored = notifier, live, ignored
        self.project, self.client = project, client
        self.refusals: dict[Document, str] = {}
        """Why the game did not take a document's latest push."""
        self._offered: dict[Document, _Version] = {}
        """The last version of each document that the game had or was sent."""
        self._taken: dict[Document, Domain] = {}
        """The last version of each document that the game is known to have had."""
        self._due: set[Document] = set()
        """The documents to push once they have loaded, however they were changed."""
        self._pushed: set[Document] = set()
        self._queue: dict[Document, _Push] = {}
        self._sent: _SentPush | None = None
        self._rest_until = 0.0
        self._start: dict[Buffer, tuple[TextFile, str]] = {}
        """The text that the game began with, which may be unsaved, and the file at that time."""

    @property
    def documents(self) -> list[Document]:
        """The project's documents whose domains the game has."""
        return [*filter(None, map(self.project.named, sorted(self._live.agents_by_domain)))]

    @property
    def edits(self) -> dict[Buffer, str]:
        """The buffers that `revert` would change, with the text that each would get."""
        earlier = {b: b.file.text for each in self.documents for b in each.buffers}
        earlier |= {b: text for b, (file, text) in self._start.items() if file == b.file}
        return {buffer: text for buffer, text in earlier.items() if text != buffer.text}

    def unsent(self) -> dict[Document, DomainDiff]:
        """Return how documents differ from the game's domains, unless a push is on its way."""
        waiting = (each for each in self.documents if not self._is_pending(each))
        found = ((each, self._diff(each)) for each in waiting)
        return {document: diff for document, diff in found if diff}

    def diff(self, theirs: Domain, document: Document) -> DomainDiff:
        """Return how a document differs from an agent's domain, which may have goals of its own."""
        found, taken = (
            diff_domains(theirs, document.domain, self._ignored),
            self._taken.get(document),
        )
        if found and taken and not diff_domains(theirs, taken, (*self._ignored, "goals")):
            return diff_domains(taken, document.domain, self._ignored)
        return found

    def push(self, document: Document, domain: Domain, replaces: str | None = None) -> None:
        """Send `domain`, the document's latest version, and every other that the game lacks."""
        self._enqueue(_Push(document, domain, replaces, is_asked_for=True))
        self._due.update(each for each in self.documents if each is not document)

    def revert(self) -> None:
        """Go back to the saved text, or to what the game began with, in the editor and the game."""
        if not self.project.editor.defer(self.revert):
            self.project.editor.revert(self.edits)
            self._due |= self._pushed
            self._notifier.changed()

    def poll(self, *, is_automatic: bool) -> bool:
        """Queue the edits that are due, and send the next. Return True if a push has ended."""
        if not self._live.allows(Control.PUSH_DOMAIN) or self._live.is_catching_up:
            return False
        has_ended = self._sent is not None and self._take_answer(self._sent)
        for document in self.documents:
            if document.is_up_to_date and not document.diagnostics.errors:
                self._compare(document, is_automatic=is_automatic)
            elif document.is_up_to_date:
                self._due.discard(document)
        if self._queue and self._sent is None and time.monotonic() >= self._rest_until:
            self._send(self._queue.pop(next(iter(self._queue))))
        return has_ended

    def _diff(self, document: Document) -> DomainDiff | None:
        theirs = self._live.latest_domain(document.domain.name)
        return None if theirs is None else self.diff(theirs, document)

    def _is_pending(self, document: Document) -> bool:
        is_sent = self._sent is not None and self._sent.push.document is document
        return is_sent or document in self._queue

    def _compare(self, document: Document, *, is_automatic: bool) -> None:
        """Note that the game has a document's version, or queue that if it is to be pushed."""
        now, before = _Version.of(document), self._offered.get(document)
        is_due = document in self._due
        self._due.discard(document)
        if now == before and not is_due:
            return
        if not (self._is_pending(document) or self._diff(document)):
            if document not in self._offered:
                self._start = {b: (b.file, b.text) for b in document.buffers} | self._start
            self._offered[document], self._taken[document] = now, document.domain
            self.refusals.pop(document, None)
        elif is_due or (is_automatic and before and before.raw_changes == now.raw_changes):
            self._enqueue(_Push(document, document.domain, None, is_asked_for=is_due))

    def _enqueue(self, push: _Push) -> None:
        self._queue[push.document] = push
        self._offered[push.document] = _Version.of(push.document)
        self._pushed.add(push.document)

    def _send(self, push: _Push) -> None:
        def on_written(request: PushDomain) -> None:
            self.client.send(request)
            if self._live.connection is not None:
                self._live.connection.on_refusal = self._on_refused

        before = self._live.latest_domain(push.replaces or push.domain.name)
        self._sent = _SentPush(push, before, time.monotonic())
        as_export = self.client.controls.wants_export
        work = single_result(push_request, push.domain, push.replaces, as_export)
        self._notifier.jobs.start(PUSH_JOB, work, on_written, self._on_refused)

    def _take_answer(self, sent: _SentPush) -> bool:
        """End the push if the game has reported a new domain, or should have by now."""
        is_late = time.monotonic() > sent.at + _ANSWER_SECONDS and not self.client.silent
        latest = self._live.latest_domain(sent.push.replaces or sent.push.domain.name)
        if latest is sent.before and not is_late:
            return False
        if latest is not sent.before:
            self._taken[sent.push.document] = sent.push.domain
        self.refusals.pop(sent.push.document, None)
        self._finish(sent)
        return True

    def _on_refused(self, message: str) -> None:
        if (sent := self._sent) is not None:
            self.refusals[sent.push.document] = message
            self._finish(sent)
            if sent.push.is_asked_for:  # During a drag, the banner would come and go.
                self._notifier.show_error(refusal_text(message))
            self._notifier.changed()

    def _finish(self, sent: _SentPush) -> None:
        now, self._sent = time.monotonic(), None
        self._rest_until = now + min((now - sent.at) / 2, _MAX_REST_SECONDS)
        if self._live.connection is not None:
            self._live.connection.on_refusal = None

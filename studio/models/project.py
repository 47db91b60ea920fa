"""`Project`: the domains that are open together, and share one editor and one undo stack."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from goap.errors import DomainError
from goap.formats.folder import DomainFile, scan_folder
from goap.search.problem import WhatIf
from studio.models.document import Document
from studio.models.editor import Editor
from studio.models.jobs import (
    LAYOUT_JOB,
    OTHERS_CHECK_JOB,
    OTHERS_LOAD_JOB,
    SCAN_JOB,
    CancelToken,
)
from studio.models.notifier import Notifier
from studio.models.save_as import ask_to_save_as
from studio.models.source import DomainSource, FileStamp, LoadResult, file_stamp, load_source


class Project:
    """The document in view, and the other domains of its folder that belong with it.

    If the folder was opened, those are all. If a file was, they are the domains that share a file
    with it, and those that the game runs. They are loaded and checked in the background.
    """

    def __init__(
        self,
        notifier: Notifier,
        loaded: LoadResult,
        what_if: WhatIf,
        moved: Callable[[DomainSource], object],
    ) -> None:
        """`moved` is called when the document has been saved under another name."""
        self._notifier, self._moved = notifier, moved
        self.editor = Editor(notifier, loaded, self.save_as)
        self.documents: list[Document] = []
        self.document = self._add(loaded, what_if)
        self._is_whole_folder = loaded.folder is not None
        self._unopened: list[DomainFile] = []
        self._scanned: tuple[Path, FileStamp] | None = None
        self.document.activate()

    @property
    def names(self) -> set[str]:
        """The names of the domains that are open, or that would be if a game had them."""
        return {each.domain.name for each in self.documents} | {f.name for f in self._unopened}

    def named(self, name: str) -> Document | None:
        """Return the document of a domain. Of several, prefer the one in view, then by its file."""
        found = (each for each in self.documents if each.domain.name == name)
        return min(
            found,
            key=lambda each: (each is not self.document, Path(each.main_file).stem != name),
            default=None,
        )

    def owner_of_shown_file(self) -> Document:
        """Return a document that uses the file in the editor: the one in view, if it does."""
        shown = self.editor.buffers.get(self.editor.shown_file)
        users = (each for each in (self.document, *self.documents) if shown in each.buffers)
        return next(users, self.document)

    def switch_to(self, document: Document) -> None:
        """Bring another document into view. The editor must not be busy."""
        self.document = document
        self.editor.turn_to(document.source, document.buffers)
        document.activate()
        document.reload()

    def poll(self, game_names: Collection[str]) -> bool:
        """Start the loads and checks that are due. Return True if the moment has changed."""
        own, jobs = self.document, self._notifier.jobs
        has_changed = own.poll()
        self.documents[:] = [d for d in self.documents if d is own or d.is_writable]  # Not deleted.
        if own.source.is_data and not own.source.is_new and SCAN_JOB not in jobs.running:
            self._scan_if_changed()
        if own.is_up_to_date and OTHERS_LOAD_JOB not in jobs.running:
            self._load_others(game_names)
        if {OTHERS_LOAD_JOB, OTHERS_CHECK_JOB}.isdisjoint(jobs.running):
            due = next((each for each in own.sharing if each.diagnostics.is_due), None)
            if due is not None:
                due.diagnostics.check(OTHERS_CHECK_JOB)
        return has_changed

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        """Ask for a file, save the document there, go on with that file, and call `then`."""
        editor, own = self.editor, self.document
        mains = {each: editor.buffers[each.main_file] for each in self.documents}
        others = () if own.source.is_sample else (d for d in self.documents if d is not own)
        foreign = {buffer for each in others for buffer in each.buffers}.difference(own.buffers)

        def on_saved() -> None:
            for document, buffer in mains.items():
                document.main_file = str(buffer.file.path)
                document.source = DomainSource.of(document.main_file)
            self._notifier.jobs.cancel(OTHERS_LOAD_JOB)
            self._moved(own.source)
            own.reload()
            then()

        ask_to_save_as(self._notifier, editor, foreign, on_saved)

    def _scan_if_changed(self) -> None:
        """List the folder's domains again if a file has come or gone."""
        own = self.document
        folder = Path(own.main_file).parent
        if (version := (folder, file_stamp(folder))) == self._scanned:
            return

        def work(cancelled: CancelToken) -> Iterator[list[DomainFile]]:
            files = []
            with suppress(DomainError):
                files = scan_folder(str(folder), cancelled)
            yield files

        def on_scanned(files: list[DomainFile]) -> None:
            known = {Path(each.main_file).name for each in self.documents}
            self._scanned = version
            self._unopened = [
                file
                for file in files
                if Path(file.path).name not in known
                and not (own.source.is_sample and file.files.isdisjoint(own.loaded.paths))
            ]

        self._notifier.jobs.start(SCAN_JOB, work, on_scanned, after=[LAYOUT_JOB])

    def _load_others(self, game_names: Collection[str]) -> None:
        """Load the documents whose text has changed, and open those that now belong here."""
        is_sample, texts = self.document.source.is_sample, self.editor.texts
        in_use = {path for each in self.documents for path in each.loaded.paths}
        missing = set(game_names) - {each.domain.name for each in self.documents}

        def belongs(file: DomainFile) -> bool:
            is_related = self._is_whole_folder or not file.files.isdisjoint(in_use)
            return file.name in missing or (is_related and not (file.is_part or is_sample))

        new = [*filter(belongs, self._unopened)]
        sources = [each.source for each in self.documents if not each.is_up_to_date]
        sources += (DomainSource((Path(f.path).stem if is_sample else f.path,)) for f in new)

        def work(cancelled: CancelToken) -> Iterator[list[LoadResult]]:
            yield [load_source(source, texts) for source in sources if not cancelled()]

        def on_loaded(results: list[LoadResult]) -> None:
            self._notifier.jobs.cancel(OTHERS_CHECK_JOB)
            self._unopened = [file for file in self._unopened if file not in new]
            for loaded in results:
                self._take(loaded)

        if sources:
            self._notifier.jobs.start(OTHERS_LOAD_JOB, work, on_loaded)

    def _add(self, loaded: LoadResult, what_if: WhatIf) -> Document:
        document = Document(self._notifier, self.editor, loaded, what_if, self.documents)
        self.documents[:] = sorted([*self.documents, document], key=lambda each: each.main_file)
        return document

    def _take(self, loaded: LoadResult) -> None:
        document = next((each for each in self.documents if each.source == loaded.source), None)
        self.editor.adopt(loaded)
        if document is None:
            self._add(loaded, WhatIf())
        elif document is not self.document:
            document.take(loaded)

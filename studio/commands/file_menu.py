"""Opening, saving and exporting."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtWidgets import QWidget

from goap.errors import Place
from studio.commands import dialogs
from studio.commands.command import ChoiceCommand, MenuCommand, MenuOption
from studio.models import exporting
from studio.models.opening import ask_to_restore, open_source
from studio.models.session import Session

_PICTURES: Final = {".svg": "SVG", ".png": "PNG", ".dot": "Graphviz", ".mmd": "Mermaid"}


class FileMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session
        new = partial(MenuCommand, window)
        choose = partial(dialogs.choose_source, window, session)
        self.open = new("Open…", "Ctrl+O", "folder-open-outline", choose)
        self.save = new("Save", "Ctrl+S", "content-save-outline", self._save, self._can_save)
        self.file = ChoiceCommand(
            window,
            "File",
            "Ctrl+P",
            "file-outline",
            self._files,
            self._is_open,
            self._shown_file,
            in_full="Show an included file",
        )
        quit_ = new("Quit", "Ctrl+Q", "exit-to-app", window.close)
        quit_.setMenuRole(MenuCommand.MenuRole.QuitRole)
        self.entries: list[MenuCommand | None] = [
            self.open,
            ChoiceCommand(window, "Recent", "Ctrl+Shift+O", "history", self._recent),
            ChoiceCommand(
                window, "Recover unsaved text", "Ctrl+Shift+X", "file-restore", self._backups
            ),
            self.file,
            new("Reload", "Ctrl+R", "refresh", self._reload, self._is_open),
            None,
            self.save,
            new("Save a copy…", "Ctrl+Shift+S", "content-copy", self._save_copy, self._is_data),
            new(
                "Export the graph…", "Ctrl+Shift+E", "export", self._export, lambda: session.moment
            ),
            None,
            new("Close", "Ctrl+W", "close", session.close, self._can_close),
            quit_,
        ]

    def _is_open(self) -> object:
        return self._session.document

    def _is_data(self) -> object:
        return self._session.document and self._session.document.is_writable

    def _can_save(self) -> object:
        document = self._session.document
        return document and (document.editor.unsaved or document.source.is_sample)

    def _can_close(self) -> object:
        return self._session.document or self._session.live or self._session.jobs.running

    def _recent(self) -> Iterator[MenuOption]:
        recent = self._session.preferences.recent
        for source in recent:
            text = f"{source.title}  ·  {Path(source.arguments[0]).parent}"
            yield MenuOption(text, partial(open_source, self._session, source))
        if not recent:
            yield MenuOption("No file has been opened yet", None)

    def _backups(self) -> Iterator[MenuOption]:
        backups = self._session.recovery.abandoned()
        for backup in backups:
            yield MenuOption(backup.description, partial(ask_to_restore, self._session, backup))
        if not backups:
            yield MenuOption("No earlier run left any", None)

    def _files(self) -> Iterator[MenuOption]:
        if document := self._session.document:
            for name, buffer in document.editor.buffers.items():
                show = partial(self._session.navigation.show_source, Place(name))
                text = Path(name).name + " •" * buffer.is_unsaved
                yield MenuOption(text, show, name == document.editor.shown_file)

    def _shown_file(self) -> str:
        return Path(self._session.document.editor.shown_file).name if self._session.document else ""

    def _reload(self) -> None:
        if document := self._session.document:
            document.editor.confirm_unsaved(document.reload)

    def _save(self) -> None:
        if document := self._session.document:
            self._save_copy() if document.source.is_sample else document.editor.save()

    def _save_copy(self) -> None:
        if document := self._session.document:
            name = Path(document.editor.main_file)
            write = partial(exporting.save_copy, self._session)
            dialogs.choose_output(self._window, "Save a copy", name, {name.suffix: "Domain"}, write)

    def _export(self) -> None:
        if domain := self._session.domain:
            write = partial(exporting.export_graph, self._session)
            dialogs.choose_output(self._window, "Export", Path(domain.name), _PICTURES, write)

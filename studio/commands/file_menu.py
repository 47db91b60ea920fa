"""The File menu: new, open, save, export and close."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtWidgets import QMainWindow

from goap.errors import Place
from goap.formats.load import sample_names
from studio.commands import dialogs
from studio.commands.command import Menu, MenuCommand, MenuOption
from studio.models import game_export, saving
from studio.models.opening import ask_to_restore, open_source
from studio.models.session import Session
from studio.models.source import DomainSource

_EXPORT_FORMATS: Final = {".svg": "SVG", ".png": "PNG", ".dot": "Graphviz", ".mmd": "Mermaid"}


class FileMenu(Menu):
    """The commands that open, save and close files."""

    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window, session, "&File")
        add, choose = self.add, partial(dialogs.choose_source, window, session)
        self.add_choice("New", "Ctrl+N", "file-plus-outline", self._starts)
        self.open = add("Open…", "Ctrl+O", "folder-open-outline", choose)
        folder = partial(dialogs.choose_folder, window, session)
        self.openers = self.open, add("Open a folder…", "Alt+Shift+O", "folder-outline", folder)
        self.add_choice("Recent", "Ctrl+Shift+O", "history", self._recent)
        self.add_choice("Recover unsaved text", "Ctrl+Shift+X", "file-restore", self._backups)
        self.domain = self.add_choice(
            "Domain",
            "Ctrl+Shift+M",
            "account-switch-outline",
            self._domains,
            lambda: session.project and len(session.project.documents) > 1,
            lambda: session.document.domain.name if session.document else "",
            long_name="Switch to another domain",
        )
        self.show_file = self.add_choice(
            "File",
            "Ctrl+P",
            "file-outline",
            self._files,
            lambda: session.document,
            self._shown_file,
            long_name="Show an included file",
        )
        add("Reload", "Ctrl+R", "refresh", self._reload, lambda: session.document)
        self.cancel = add(
            "Cancel", "Shift+Esc", "cancel", self._cancel, lambda: session.jobs.progress
        )
        self.add_separator()
        self.save = add("Save", "Ctrl+S", "content-save-outline", self._save, self._can_save)
        add("Save as…", "Ctrl+Shift+S", "content-copy", self._save_as, self._can_copy)
        add("Export the graph…", "Ctrl+Shift+E", "export", self._export, lambda: session.moment)
        export, again = self._export_for_game, partial(game_export.export_again, session)
        add("Export for a game…", "Alt+Shift+B", "code-json", export, lambda: session.document)
        can_repeat = partial(game_export.last_export, session)
        self.export_again = add("Export again", "Alt+Shift+G", "reload", again, can_repeat)
        self.add_separator()
        add("Close", "Ctrl+W", "close", session.close, self._can_close)
        quit_command = add("Quit", "Ctrl+Q", "exit-to-app", window.close)
        quit_command.setMenuRole(MenuCommand.MenuRole.QuitRole)

    def _cancel(self) -> None:
        self._session.jobs.cancel(*self._session.jobs.progress)
        self._session.notifier.show_status("Cancelled")

    def _can_copy(self) -> object:
        return self._session.document and self._session.document.is_writable

    def _can_save(self) -> object:
        document = self._session.document
        return document and (document.editor.unsaved or document.source.is_sample)

    def _can_close(self) -> object:
        return self._session.document or self._session.live or self._session.jobs.running

    def _starts(self) -> Iterator[MenuOption]:
        texts = {"starter": "From a starter", "empty": "Empty"}
        for name, text in (texts | {n: f"From the sample {n}" for n in sample_names()}).items():
            yield MenuOption(text, partial(open_source, self._session, DomainSource.new(name)))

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
            yield MenuOption("There is no unsaved text to recover", None)

    def _domains(self) -> Iterator[MenuOption]:
        for each in self._session.project.documents if self._session.project else ():
            is_unsaved = any(buffer.is_unsaved for buffer in each.buffers)
            marks = " •" * is_unsaved + "  ✗ does not load" * bool(each.diagnostics.errors)
            text = f"{each.domain.name}  ·  {Path(each.main_file).name}{marks}"
            show = partial(self._session.show_document, each)
            yield MenuOption(text, show, each is self._session.document)

    def _files(self) -> Iterator[MenuOption]:
        if document := self._session.document:
            for name, buffer in document.editor.buffers.items():
                show = partial(self._session.navigation.show_source, Place(name))
                text = document.editor.title_of(name) + " •" * buffer.is_unsaved
                yield MenuOption(text, show, name == document.editor.shown_file)

    def _shown_file(self) -> str:
        document = self._session.document
        return document.editor.title_of(document.editor.shown_file) if document else ""

    def _reload(self) -> None:
        if document := self._session.document:
            document.editor.confirm_unsaved(document.reload)

    def _save(self) -> None:
        if document := self._session.document:
            document.editor.save()

    def _save_as(self) -> None:
        if project := self._session.project:
            project.save_as()

    def _export(self) -> None:
        if domain := self._session.domain:
            write = partial(saving.export_graph, self._session)
            dialogs.choose_output(self._window, "Export", Path(domain.name), _EXPORT_FORMATS, write)

    def _export_for_game(self) -> None:
        if document := self._session.document:
            name = game_export.last_export(self._session) or f"{document.domain.name}.goap.json"
            write = partial(game_export.export_for_game, self._session)
            dialogs.choose_output(self._window, "Export", Path(name), {".json": "Export"}, write)

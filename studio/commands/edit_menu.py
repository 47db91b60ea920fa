"""The Edit menu: undo, the commands on a name, and those of the text editor."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QMainWindow

from goap.editing.draft import describe
from goap.editing.index import Occurrence
from studio.commands.command import Menu, MenuCommand, PanelActions
from studio.commands.palette import PaletteEntry
from studio.models import symbols
from studio.models.editor import Editor
from studio.models.rows import place_text
from studio.models.session import Page, Session
from studio.widgets.code_editor import CodeEditor


class EditMenu(Menu):
    """The commands that change the domain's text, or find a name in it."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        panels: PanelActions,
        offer: Callable[[str, Iterable[PaletteEntry]], None],
    ) -> None:
        """`offer` opens the command palette on a prompt and some entries."""
        super().__init__(window, session, "&Edit")
        self._offer = offer

        def on_name(
            text: str, keys: str, symbol: str, run: Callable[[Session], None]
        ) -> MenuCommand:
            enabled = partial(symbols.has_subject, session)
            return self.add(text, keys, symbol, partial(run, session), enabled)

        def in_text(
            text: str, keys: str, symbol: str, run: Callable[[CodeEditor], object]
        ) -> MenuCommand:
            return self.add(
                text, keys, symbol, lambda: (e := panels.code_editor()) and run(e), self._is_editing
            )

        self.undo = self.add("Undo", "Ctrl+Z", "undo", session.undo, session.next_undo)
        redo, can_redo = partial(session.undo, redo=True), partial(session.next_undo, redo=True)
        self._redo = self.add("Redo", "Ctrl+Shift+Z", "redo", redo, can_redo)
        self.add_separator()
        self.add("Go to the form", "E", "form-textbox", panels.focus_form, self._has_form)
        definition = on_name("Go to definition", "F12", "code-braces", symbols.go_to_definition)
        find_uses = partial(symbols.find_uses, show=self._show_uses)
        self.text_tools = [
            definition,
            on_name("Find uses", "Shift+F12", "link-variant", find_uses),
            on_name("Rename…", "Ctrl+F2", "rename-outline", symbols.ask_to_rename),
        ]
        self.node_tools = [
            *self.text_tools,
            on_name("Duplicate", "Ctrl+Shift+D", "content-duplicate", symbols.duplicate),
            self.add(
                "Group…",
                "Shift+G",
                "group",
                partial(symbols.ask_to_group, session),
                self._can_group,
            ),
            on_name("Delete…", "Del", "delete-outline", symbols.ask_to_delete),
        ]
        self.add_separator()
        in_text("Replace…", "Ctrl+H", "find-replace", lambda _: panels.find_text(replace=True))
        in_text("Complete", "Ctrl+Space", "text-short", lambda edit: edit.completer.offer())
        self.text_tools += [
            in_text("Fix this line…", "Alt+Return", "auto-fix", self._offer_fixes),
            in_text("Comment or uncomment", "Ctrl+/", "pound", CodeEditor.toggle_comment),
        ]

    def refresh(self) -> None:
        for command, verb, redo in ((self.undo, "Undo", False), (self._redo, "Redo", True)):
            model = self._session.next_undo(redo=redo)
            step = model.history.last(redo=redo) if isinstance(model, Editor) else None
            command.rename(f"{verb}: {step.label}" if step else verb, verb.lower())
            command.setIconText(verb)
        super().refresh()

    def _has_form(self) -> object:
        return self._session.moment and self._session.navigation.page is Page.GRAPH

    def _can_group(self) -> object:
        return symbols.paths_to_group(self._session) and not self._is_editing()

    def _is_editing(self) -> object:
        return self._session.document and self._session.navigation.page is Page.SOURCE

    def _show_uses(self, title: str, uses: list[Occurrence]) -> None:
        show = self._session.navigation.show_source
        entries = []
        for use in uses:
            text = f"{describe(use.item.path[1:])}: {use.node.text}".removeprefix(": ")
            entries.append(PaletteEntry(text, place_text(use.place), partial(show, use.place)))
        self._offer(title, entries)

    def _offer_fixes(self, _: CodeEditor) -> None:
        document = self._session.document
        if document is None or (caret := document.editor.caret) is None:
            return
        entries = [
            PaletteEntry(fix.title, "", partial(document.fix, fix), "selection")
            for place, _, problem in document.diagnostics.line_messages
            if (place.file, place.line) == (caret.file, caret.line)
            for fix in document.fixes_for(problem)
        ]
        if entries:
            self._offer("Fix this line", entries)
        else:
            self._session.notifier.show_status("There is no fix for this line")

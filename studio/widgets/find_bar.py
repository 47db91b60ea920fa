"""The bar above the text editor that finds and replaces text."""

import re

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QToolButton, QWidget

from studio import theme
from studio.widgets.code_editor import CodeEditor
from studio.widgets.icons import icon
from studio.widgets.text import plain_label, tooltip


class FindBar(QWidget):
    """Finds text as it is typed. Enter goes to the next match, and Shift+Enter to the previous."""

    def __init__(self, editor: CodeEditor) -> None:
        super().__init__(visible=False)
        self._editor = editor
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(theme.MARGIN, 4, 8, 6)
        self._row.setSpacing(4)
        self._symbols: dict[QToolButton, str] = {}
        self.query = self._add_field("Find")
        self.count = plain_label(name="dim")
        self._row.addWidget(self.count)
        self.match_case = self._add_button("Match case", "format-letter-case")
        self.match_case.setCheckable(True)
        self.match_case.clicked.connect(self._find_here)
        self._add_button("Previous", "arrow-up").clicked.connect(lambda: self._find(back=True))
        self._add_button("Next", "arrow-down").clicked.connect(lambda: self._find())
        self.replacement = self._add_field("Replace with")
        self._add_button("Replace").clicked.connect(self._replace)
        self._add_button("All").clicked.connect(self._replace_all)
        self._add_button("Close", "close").clicked.connect(self._close)
        self.query.textEdited.connect(self._find_here)
        editor.textChanged.connect(self._show_count)

    def open(self, *, replace: bool) -> None:
        """Show the bar, with any text that is selected within a line as its query."""
        selected = self._editor.textCursor().selectedText()
        if selected and "\N{PARAGRAPH SEPARATOR}" not in selected:
            self.query.setText(selected)
        for button, symbol in self._symbols.items():
            button.setIcon(icon(symbol, "dim"))
        self.show()
        self._show_count()
        field = self.replacement if replace and self.query.text() else self.query
        field.setFocus()
        field.selectAll()

    def event(self, event: QEvent) -> bool:
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() is QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.replacement.hasFocus():
            self._replace()
        else:
            self._find(back=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    @property
    def _pattern(self) -> re.Pattern[str]:
        flags = re.NOFLAG if self.match_case.isChecked() else re.IGNORECASE
        return re.compile(re.escape(self.query.text()) or "(?!)", flags)

    def _add_field(self, name: str) -> QLineEdit:
        self._row.addWidget(field := QLineEdit(placeholderText=name), stretch=1)
        field.setAccessibleName(name)
        field.setMinimumWidth(60)
        return field

    def _add_button(self, name: str, symbol: str = "") -> QToolButton:
        self._row.addWidget(button := QToolButton())
        button.setObjectName("bare")
        button.setText(name)
        if symbol:
            button.setToolTip(tooltip(name))
            self._symbols[button] = symbol
        return button

    def _find_here(self) -> None:
        """Find the query from the start of the selection, so that a match stays as it grows."""
        cursor = self._editor.textCursor()
        cursor.setPosition(cursor.selectionStart())
        self._editor.setTextCursor(cursor)
        self._find()

    def _find(self, *, back: bool = False) -> None:
        flag, document = QTextDocument.FindFlag, self._editor.document()
        flags = flag.FindBackward if back else flag(0)
        flags |= flag.FindCaseSensitively if self.match_case.isChecked() else flag(0)
        wrapped = QTextCursor(document)
        wrapped.setPosition(document.characterCount() - 1 if back else 0)
        for start in (self._editor.textCursor(), wrapped):
            if not (found := document.find(self.query.text(), start, flags)).isNull():
                self._editor.setTextCursor(found)
                break
        self._show_count()

    def _replace(self) -> None:
        if self._pattern.fullmatch(self._editor.textCursor().selectedText()):
            self._editor.insertPlainText(self.replacement.text())
        self._find()

    def _replace_all(self) -> None:
        text = self._pattern.sub(lambda _: self.replacement.text(), self._editor.text)
        self._editor.replace_text(text)

    def _show_count(self) -> None:
        if not self.isVisible():
            return
        texts = self._editor.text_before_cursor, self._editor.text
        number, total = (len(self._pattern.findall(text)) for text in texts)
        self.count.setText(f"{number} of {total}" if total else "none" * bool(self.query.text()))

    def _close(self) -> None:
        self.hide()
        self._editor.setFocus()

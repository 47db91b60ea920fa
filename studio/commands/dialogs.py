"""File dialogs and question dialogs. None of them blocks, so a game is still followed meanwhile."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Final, TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from goap.errors import plain_message
from goap.formats.load import needs_second_file
from goap.history.recording import SUFFIX
from goap.version import VERSION
from studio.models.notifier import Notifier, Question
from studio.models.opening import open_source
from studio.models.session import Session
from studio.models.source import DomainSource
from studio.widgets.icons import icon
from studio.widgets.text import plain_label

Opener: TypeAlias = Callable[[DomainSource], object]
Writer: TypeAlias = Callable[[Path], object]

_DOMAINS: Final = "*.yaml *.yml *.json *.pddl *.py"
_SYMBOLS: Final = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus-outline",
    "listModeButton": "view-list-outline",
    "detailModeButton": "table",
}


def choose_source(window: QWidget, session: Session) -> None:
    """Ask for a domain or a recording, and open it."""
    title = "Open a domain, a PDDL domain and its problem, or a recording"
    types = f"Domains and recordings ({_DOMAINS} *{SUFFIX})"
    _choose_inputs(window, session, title, types, partial(open_source, session))


def choose_folder(window: QWidget, session: Session) -> None:
    """Ask for a folder, and open its domains."""
    dialog = QFileDialog(window, "Open a folder of domains", _recent_folder(session))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(lambda path: open_source(session, DomainSource.of(path)))
    _show(dialog)


def choose_domain(window: QWidget, session: Session, title: str, opener: Opener) -> None:
    """Ask for a domain, and pass it to `opener`."""
    _choose_inputs(window, session, title, f"Domains ({_DOMAINS})", opener)


def choose_recording(window: QWidget, title: str, opener: Callable[[str], object]) -> None:
    """Ask for a recording, and pass its path to `opener`."""
    dialog = QFileDialog(window, title, "", f"Recordings (*{SUFFIX})")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(opener)
    _show(dialog)


def open_files(window: QWidget, opener: Opener, paths: Sequence[str]) -> None:
    """Pass `paths` to `opener` as one source. For one PDDL file, first ask for its other file."""
    first = Path(paths[0])
    if len(paths) > 1 or not needs_second_file(paths[0]):
        opener(DomainSource.of(*paths))
        return
    title = f"Open the problem, or the domain, that goes with {first.name}"
    dialog = QFileDialog(window, title, str(first.parent), "PDDL (*.pddl)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda other: opener(DomainSource.of(paths[0], other)))
    _show(dialog)


def choose_test_file(window: QWidget, name: Path, write: Writer) -> None:
    """Ask for the file to add a test to, suggesting `name`, and pass it to `write`."""
    title = "Add the test to the game’s domain file, or name a new file"
    _show_save_dialog(window, title, name, {"Domains (*.yaml *.yml *.json)": name.suffix}, write)


def choose_output(
    window: QWidget, title: str, name: Path, formats: dict[str, str], write: Writer
) -> None:
    """Ask for a file to write, and pass it to `write`, which must ask before it replaces one.

    `formats` maps each allowed suffix to the name of its format.
    """
    suffixes = {f"{label} (*{suffix})": suffix for suffix, label in formats.items()}
    _show_save_dialog(window, title, name, suffixes, write)


def show_about(window: QWidget) -> None:
    text = f"GOAP Studio {VERSION}\n\nA debugger for goal-oriented action planning. MIT licence."
    _show(QMessageBox(QMessageBox.Icon.NoIcon, "About", text, parent=window))


def ask(window: QWidget, notifier: Notifier, question: Question) -> None:
    """Show a question's dialog."""
    if (name := question.file) is None:
        QuestionDialog(window, notifier, question)
        return
    [answer], notifier.question = question.answers.values(), None
    formats = {name.suffix: "Recording" if name.suffix == SUFFIX else "Domain"}
    choose_output(window, question.title, name, formats, lambda p: answer(str(p)))


class QuestionDialog(QDialog):
    """A dialog that shows a `Question` as soon as it is created, and reports the answer."""

    def __init__(self, window: QWidget, notifier: Notifier, question: Question) -> None:
        super().__init__(window)
        self.setWindowTitle(question.title)
        self.setMinimumWidth(440)
        self.question = question
        self._answer: str | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(18, 18, 18, 14)
        column.setSpacing(10)
        column.addWidget(plain_label(question.text, wrap=True))
        column.addLayout(form := QFormLayout())
        if options := question.options:
            box = QComboBox(minimumContentsLength=24)
            box.setAccessibleName(options.label)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.addItems(options.texts)
            box.currentTextChanged.connect(partial(setattr, options, "selected"))
            form.addRow(plain_label(options.label, "dim"), box)
        self.line = QLineEdit(self)
        self.line.setVisible(question.entry is not None)
        if question.entry is not None:
            label, text = question.entry
            form.addRow(plain_label(label, "dim"), self.line)
            self.line.setAccessibleName(label)
            self.line.setText(text)
            self.line.selectAll()
        self.error_label = plain_label(name="fails", wrap=True)
        column.addWidget(self.error_label)
        self.error_label.hide()
        column.addWidget(buttons := QDialogButtonBox())
        role = QDialogButtonBox.ButtonRole
        answers = [buttons.addButton(answer, role.ActionRole) for answer in question.answers]
        for button, answer in zip(answers, question.answers, strict=True):
            button.clicked.connect(partial(self._on_answer, answer))
        cancel = buttons.addButton("Cancel", role.RejectRole)
        cancel.clicked.connect(self.reject)
        default = cancel if question.risky else answers[0]
        default.setDefault(True)
        (self.line if question.entry else default).setFocus()
        self.finished.connect(lambda _: self._report(notifier))
        _show(self)

    def _on_answer(self, answer: str) -> None:
        if self.question.validate and (error := self.question.validate(self.line.text())):
            self.error_label.setText(plain_message(error))
            self.error_label.show()
            self.resize(self.width(), self.heightForWidth(self.width()))
            self.line.setFocus()
            return
        self._answer = answer
        self.accept()

    def _report(self, notifier: Notifier) -> None:
        if notifier.question is self.question:
            notifier.answer(self._answer, self.line.text())


def _choose_inputs(
    window: QWidget, session: Session, title: str, types: str, opener: Opener
) -> None:
    dialog = QFileDialog(window, title, _recent_folder(session), f"{types};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(partial(open_files, window, opener))
    _show(dialog)


def _recent_folder(session: Session) -> str:
    recent = [Path(name) for source in session.preferences.recent for name in source.root_files]
    return str(recent[0].parent) if recent else ""


def _show_save_dialog(
    window: QWidget, title: str, name: Path, suffixes: dict[str, str], write: Writer
) -> None:
    """Ask for a path to save to. `suffixes` maps each of Qt's name filters to its suffix."""
    dialog = QFileDialog(window, title, str(name), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.fileSelected.connect(lambda path: write(Path(path)))
    _show(dialog)


def _show(dialog: QDialog) -> None:
    if isinstance(dialog, QFileDialog):
        dialog.setViewMode(QFileDialog.ViewMode.List)
        # Where the desktop has no file dialog, Qt's own has black icons whatever the theme.
        for button in dialog.findChildren(QToolButton):
            if symbol := _SYMBOLS.get(button.objectName()):
                button.setIcon(icon(symbol, "text"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()

"""File dialogs, and the session's questions. None blocks: a simulation stays attached meanwhile."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QMessageBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from goap.history.recording import SUFFIX
from goap.version import VERSION
from studio.models.notifier import Question
from studio.models.opening import open_source
from studio.models.session import Session
from studio.models.source import DomainSource
from studio.widgets.icons import icon
from studio.widgets.text import plain_label

Take = Callable[[DomainSource], object]

_DOMAINS = "*.yaml *.yml *.json *.pddl *.py"
_SYMBOLS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus-outline",
    "listModeButton": "view-list-outline",
    "detailModeButton": "table",
}


def choose_source(window: QWidget, session: Session) -> None:
    title = "Open a domain, a PDDL domain and its problem, or a recording"
    _choose(
        window,
        session,
        title,
        f"Domains and recordings ({_DOMAINS} *{SUFFIX})",
        partial(open_source, session),
    )


def choose_domain(window: QWidget, session: Session, title: str, take: Take) -> None:
    _choose(window, session, title, f"Domains ({_DOMAINS})", take)


def open_files(window: QWidget, take: Take, paths: Sequence[str]) -> None:
    """Half of a PDDL pair asks for the other."""
    first = Path(paths[0])
    if len(paths) > 1 or first.suffix.lower() != ".pddl":
        take(DomainSource.of(*paths))
        return
    title = f"Open the problem, or the domain, that goes with {first.name}"
    dialog = QFileDialog(window, title, str(first.parent), "PDDL (*.pddl)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda other: take(DomainSource.of(paths[0], other)))
    _show(dialog)


def choose_test_file(window: QWidget, name: Path, write: Callable[[Path], object]) -> None:
    """Nothing is replaced, so the dialog does not ask."""
    title = "Add the test to the game’s domain file, or name a new file"
    dialog = QFileDialog(window, title, str(name), "Domains (*.yaml *.yml *.json)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setDefaultSuffix(name.suffix)
    dialog.fileSelected.connect(lambda path: write(Path(path)))
    _show(dialog)


def choose_output(
    window: QWidget, title: str, name: Path, kinds: dict[str, str], write: Callable[[Path], object]
) -> None:
    """`kinds` are descriptions by suffix. `write` must ask before it replaces a file."""
    suffixes = {f"{said} (*{suffix})": suffix for suffix, said in kinds.items()}
    dialog = QFileDialog(window, title, str(name), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.fileSelected.connect(lambda path: write(Path(path)))
    _show(dialog)


def about(window: QWidget) -> None:
    text = f"GOAP Studio {VERSION}\n\nA debugger for goal-oriented action planning. MIT licence."
    _show(QMessageBox(QMessageBox.Icon.NoIcon, "About", text, parent=window))


class QuestionDialog(QDialog):
    def __init__(self, window: QWidget, session: Session, question: Question) -> None:
        super().__init__(window)
        self.setWindowTitle(question.title)
        self.setMinimumWidth(440)
        self.question = question
        self._answer: str | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(18, 18, 18, 14)
        column.setSpacing(10)
        column.addWidget(plain_label(question.text, wrap=True))
        self.line = QLineEdit(self)
        self.line.setVisible(question.entry is not None)
        if question.entry is not None:
            label, text = question.entry
            column.addLayout(entry := QHBoxLayout())
            entry.addWidget(plain_label(label, "dim"))
            entry.addWidget(self.line)
            self.line.setAccessibleName(label)
            self.line.setText(text)
            self.line.selectAll()
        self.fault = plain_label(name="fails", wrap=True)
        column.addWidget(self.fault)
        self.fault.hide()
        column.addWidget(buttons := QDialogButtonBox())
        role = QDialogButtonBox.ButtonRole
        answers = [buttons.addButton(answer, role.ActionRole) for answer in question.answers]
        for button, answer in zip(answers, question.answers, strict=True):
            button.clicked.connect(partial(self._give, answer))
        cancel = buttons.addButton("Cancel", role.RejectRole)
        cancel.clicked.connect(self.reject)
        default = cancel if question.risky else answers[0]
        default.setDefault(True)
        (self.line if question.entry else default).setFocus()
        self.finished.connect(lambda _: self._report(session))
        _show(self)

    def _give(self, answer: str) -> None:
        if self.question.validate and (fault := self.question.validate(self.line.text())):
            self.fault.setText(fault)
            self.fault.show()
            self.resize(self.width(), self.heightForWidth(self.width()))
            self.line.setFocus()
            return
        self._answer = answer
        self.accept()

    def _report(self, session: Session) -> None:
        if session.notifier.question is self.question:
            session.notifier.answer(self._answer, self.line.text())


def _choose(window: QWidget, session: Session, title: str, kinds: str, take: Take) -> None:
    recent = [path for source in session.preferences.recent for path in source.root_files.values()]
    folder = str(recent[0].parent) if recent else ""
    dialog = QFileDialog(window, title, folder, f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(partial(open_files, window, take))
    _show(dialog)


def _dress(dialog: QFileDialog) -> None:
    """Qt's own dialog, where the desktop has none, has black arrows whatever the theme."""
    dialog.setViewMode(QFileDialog.ViewMode.List)
    for button in dialog.findChildren(QToolButton):
        if symbol := _SYMBOLS.get(button.objectName()):
            button.setIcon(icon(symbol, "text"))


def _show(dialog: QDialog) -> None:
    if isinstance(dialog, QFileDialog):
        _dress(dialog)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()

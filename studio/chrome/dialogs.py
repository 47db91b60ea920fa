"""The few questions that the studio asks. None blocks: a simulation stays attached meanwhile."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QVBoxLayout,
    QWidget,
)

from goap.formats.sources import runs_code
from goap.version import VERSION
from studio.models.session import Session
from studio.widgets.text import plain_label


def choose_domain(window: QWidget, session: Session) -> None:
    def chosen(path: str) -> None:
        if Path(path).suffix.lower() == ".py" or runs_code(path):
            _ask_to_run(window, session, path)
        else:
            session.open(path)

    kinds = "Domains (*.yaml *.yml *.json *.py);;All files (*)"
    dialog = QFileDialog(window, "Open a domain", filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(chosen)
    _show(dialog)


def about(window: QWidget) -> None:
    text = f"GOAP Studio {VERSION}\n\nA debugger for goal-oriented action planning. MIT licence."
    _show(QMessageBox(QMessageBox.Icon.NoIcon, "About", text, parent=window))


def _ask_to_run(window: QWidget, session: Session, path: str) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle("Run this file?")
    warning = f"Opening {Path(path).name} runs it as Python. Go on only if you trust it."
    name = QLineEdit("domain")
    name.setAccessibleName("Name of the domain")
    buttons = QDialogButtonBox()
    buttons.addButton("Run and open", QDialogButtonBox.ButtonRole.AcceptRole)
    buttons.addButton(QDialogButtonBox.StandardButton.Cancel).setDefault(True)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.accepted.connect(lambda: session.open(f"{path}:{name.text().strip()}"))
    column = QVBoxLayout(dialog)
    column.setSpacing(10)
    for widget in (plain_label(warning), plain_label("The domain’s name in it:"), name, buttons):
        column.addWidget(widget)
    _show(dialog)


def _show(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()

"""A window that shows the manual, from the Markdown pages that are installed with the studio."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Final

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor
from PySide6.QtWidgets import QDialog, QHBoxLayout, QTextBrowser, QWidget

from studio import theme
from studio.models.rows import PanelRow, RowStyle, heading
from studio.widgets.row_list import RowList

_FIRST_PAGES: Final = "quick-start.md", "studio.md", "domain-files.md"
_SIZE: Final = 1000, 680
_IMAGE_WIDTH: Final = 690


def manual_folder() -> Path:
    """Return the folder of the pages: in the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "manual" if (package / "manual").is_dir() else package.parent / "docs"


def show_manual(window: QWidget) -> None:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.raise_()


class Manual(QDialog):
    """The list of the manual's pages, beside the page that is chosen."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Manual")
        self.resize(*_SIZE)
        self._folder = manual_folder()
        names = sorted(path.name for path in self._folder.glob("*.md"))
        self._pages = {
            name: (self._folder / name).read_text(encoding="utf-8")
            for name in (*_FIRST_PAGES, *names)
        }
        self.contents, self.page = RowList("Pages"), _Page()
        self.contents.setFixedWidth(theme.LEFT_WIDTH + 30)
        self.contents.chosen.connect(self._turn_to)
        self.page.anchorClicked.connect(self._follow)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.contents)
        row.addWidget(self.page)
        self._turn_to("studio.md")

    def _turn_to(self, name: Hashable, anchor: str = "") -> None:
        self._name = str(name)
        titles = {n: text.partition("\n")[0].lstrip("# ") for n, text in self._pages.items()}
        rows = [PanelRow(title, style=RowStyle.ENTRY, payload=n) for n, title in titles.items()]
        self.contents.show_rows([heading("Manual"), *rows], name)
        self.page.show_markdown(self._pages[self._name], anchor)

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif (name := link.path() or self._name) in self._pages:
            self._turn_to(name, link.fragment())


class _Page(QTextBrowser):
    """Shows one page, with its pictures fitted to the text."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(2 * theme.MARGIN)

    def show_markdown(self, text: str, anchor: str) -> None:
        """Show `text`, scrolled to the heading that a link calls `anchor`."""
        self.setMarkdown(text)
        block = self.document().begin()
        while anchor and block.isValid():
            slug = re.sub(r"[^\w\- ]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and slug == anchor:
                self.setTextCursor(QTextCursor(block))
                bar = self.verticalScrollBar()
                bar.setValue(bar.value() + self.cursorRect().top())
                return
            block = block.next()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        image, ratio = QImage(str(manual_folder() / QUrl(name).path())), self.devicePixelRatio()
        if image.width() > (width := round(_IMAGE_WIDTH * ratio)):
            image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

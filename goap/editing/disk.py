"""Reads a domain's files for a command that edits them, and writes back all of them or none."""

import os
from collections.abc import Mapping

from goap.editing.draft import Draft
from goap.errors import GoapError
from goap.formats.load import decode_text, encoding_of, sample_names
from goap.formats.saving import TextFile, write_atomically


class DiskFiles:
    """The files that drafts have read, each as it was then."""

    def __init__(self) -> None:
        self._files: dict[str, TextFile] = {}

    def draft(self, name: str) -> Draft:
        if name in sample_names() and not os.path.lexists(name):
            raise GoapError(f"{name} is a sample; copy it with: goap new OUT --from {name}")
        return Draft(name, self.read)

    def read(self, name: str) -> str:
        file = self._files.setdefault(os.path.realpath(name), TextFile.read(name))
        return decode_text(file.data, name)

    def write(self, texts: Mapping[str, str]) -> list[str]:
        """Write each text in its file's encoding, and return the files' names.

        If one cannot be written, the others are restored.
        """
        written: list[TextFile] = []
        try:
            for name, text in texts.items():
                file = self._files[os.path.realpath(name)]
                if file.changed_on_disk():
                    raise GoapError(f"{file.path}: was changed on disk after it was read")
                mark, encoding = encoding_of(file.data)
                write_atomically(file.path, mark + text.encode(encoding))
                written.append(file)
        except BaseException:
            for file in written:
                write_atomically(file.path, file.data)
            raise
        return [str(file.path) for file in written]

"""Loads domain files."""

import codecs
import os
from pathlib import Path
from typing import Final

from goap.formats.json_syntax import parse_json
from goap.formats.nodes import Node
from goap.formats.reader import read_domain
from goap.model.domain import Domain
from goap.model.errors import DomainError, Place

MAX_FILE_BYTES: Final = 64 * 2**20


def load(path: str | os.PathLike[str], problem: str | os.PathLike[str] | None = None) -> Domain:
    """The domain in a YAML or JSON file, or in a PDDL domain and its `problem`.

    Raises `DomainError` with every problem found.
    """
    files = [os.fspath(file) for file in (path, problem) if file is not None]
    pddl = [Path(file).suffix.lower() == ".pddl" for file in files]
    if pddl == [False]:
        return loads(read_text(path), files[0])
    if pddl != [True, True]:
        expected = "expected one domain file, or a PDDL pair: DOMAIN.pddl PROBLEM.pddl"
        raise DomainError.at(Place(files[-1]), expected)
    from goap.formats.pddl.translation import translate

    return translate(*((read_text(file), file) for file in files))


def loads(source: str, file: str = "domain.yaml") -> Domain:
    """The domain in `source`. `file` names it in errors, and is JSON if it ends in `.json`."""
    return read_domain(
        _parse(source, file),
        Path(file).stem,
        parse_file=lambda included: _parse(read_text(included), str(included)),
    )


def _parse(source: str, file: str) -> Node:
    if Path(file).suffix.lower() == ".json" and source.strip():
        return parse_json(source, file)
    try:
        from goap.formats.yaml_syntax import parse_yaml
    except ModuleNotFoundError as error:
        message = f"reading YAML needs PyYAML ({error}); install it, or use JSON"
        raise DomainError.at(Place(file), message) from None
    return parse_yaml(source, file)


def read_text(path: str | os.PathLike[str]) -> str:
    """A text file's contents, from UTF-8 or, given its byte order mark, UTF-16."""
    file = os.fspath(path)
    if Path(file).is_dir():
        raise DomainError.at(Place(file), "this is a folder, not a domain file")
    try:
        with Path(file).open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DomainError.at(Place(file), f"cannot be read: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise DomainError.at(Place(file), f"the file is over {MAX_FILE_BYTES >> 20} MB")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not wide and b"\0" in data:
        raise DomainError.at(Place(file), "this is a binary file, not a domain")
    try:
        return data.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        place = Place(file, data.count(b"\n", 0, error.start) + 1)
        raise DomainError.at(place, "this is not UTF-8 text; save the file as UTF-8") from None

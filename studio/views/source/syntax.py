"""Picks the words of one line out by their kind. No line depends on another."""

import re
from collections.abc import Container, Iterator
from pathlib import PurePath
from typing import Final

from studio.models.rows import Ink

_STRING: Final = r"""(?P<string>"(?:\\.|[^"\\])*"|(?<!\w)'[^']*')"""
_NUMBER: Final = r"(?P<constant>(?<![\w-])-?\d+(?:\.\d+)?\b|\b(?i:true|false|none|null)\b)"
_WORD: Final = r"(?P<word>[^\W\d]\w*)"
_PROSE: Final = r"(?P<prose>(?<=description:)[^#,}]*$|(?<=description:)[^#}]*(?=$|\s#))"
_DATA: Final = re.compile(
    r"(?P<comment>(?<!\S)#.*)"
    r"""|(?P<key>"(?:\\.|[^"\\])*+"(?=\s*:)|(?<![\w=])[^\W\d][\w ]{0,80}+(?=:(?:\s|$)))"""
    rf"|{_PROSE}|{_STRING}|{_NUMBER}|(?P<keyword>\b(?:and|or|not|if|else|in|is|target)\b)|{_WORD}"
)
_LANGUAGES: Final = {
    ".pddl": re.compile(
        r"(?P<comment>;.*)|(?P<key>:[\w-]+)|(?P<string>\?[\w-]+)"
        rf"|(?P<keyword>(?<=\()(?i:define|domain|problem|and|or|not|increase)(?![\w-]))|{_NUMBER}"
    ),
    ".py": re.compile(
        rf"(?P<comment>#.*)|{_STRING}|{_NUMBER}|(?P<keyword>\b(?:and|as|class|def|elif|else|for"
        r"|from|if|import|in|is|lambda|not|or|return|while|with)\b)"
    ),
}
_INKS: Final[dict[str | None, Ink]] = {
    "comment": "dim",
    "prose": "dim",
    "key": "selection",
    "string": "holds",
    "constant": "holds",
    "keyword": "goal",
}
_LONGEST_LINE: Final = 2000


def spans(line: str, file: str, names: Container[str]) -> Iterator[tuple[int, int, Ink, bool]]:
    """Start, end, ink and boldness. `names` are of actions and goals, whose keys stand out."""
    language = _LANGUAGES.get(PurePath(file).suffix.lower(), _DATA)
    for match in language.finditer(line, 0, _LONGEST_LINE):
        if match.lastgroup == "key" and match[0].strip('"') in names:
            yield *match.span(), "text", True
        elif ink := _INKS.get(match.lastgroup):
            yield *match.span(), ink, False

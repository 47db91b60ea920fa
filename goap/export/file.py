"""The export: one JSON file with all that a runtime needs to plan, and the domain to show.

`resources/csharp/Runtime` reads it. Its last line but one is the domain, which `goap.load` opens.
"""

import json
import re
import struct
from typing import Any, Final

from goap.compiler.actions import DomainAnalysis
from goap.export.analysis import AnalysisWriter
from goap.export.declarations import DeclarationWriter
from goap.export.tasks import describe_tasks
from goap.export.terms import Entry, TermTables
from goap.formats.load import EXPORT_COMMAND
from goap.formats.saving import add_signature
from goap.formats.writer import to_file_document
from goap.model.domain import Domain
from goap.search.record import ALGORITHM

EXPORT_VERSION: Final = 1
"""The version of the format. A runtime refuses a higher one, and reads every lower one."""


_SHORT_FLOAT: Final = re.compile(r"-?[\d.]{1,16}")


def export_text(domain: Domain) -> str:
    """Return the text of a domain's export, with its checksum.

    The same domain always gives the same text. Raises `GoapError` if it cannot be exported.
    """
    return add_signature(unsigned_export(domain), "json", EXPORT_COMMAND).decode()


def unsigned_export(domain: Domain) -> bytes:
    """Return a domain's export without the line that holds its checksum."""
    document = to_file_document(domain, domain.name)
    header = {"goap_export": EXPORT_VERSION, "algorithm": ALGORITHM, "name": domain.name}
    sections = header | _compact(_compile(domain)) | {"domain": document}
    lines = (f'  "{key}": {_format(section)}' for key, section in sections.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _compile(domain: Domain) -> Entry:
    analysis = DomainAnalysis.of(domain)
    tables = TermTables(analysis)
    shared = AnalysisWriter(analysis, tables)
    sections = DeclarationWriter(domain, tables).sections()
    sections |= describe_tasks(domain, tables, shared)
    sections |= shared.sections()
    return sections | {
        "types": tables.types.entries,
        "columns": tables.columns.entries,
        "terms": tables.terms.entries,
    }


def _compact(data: Any) -> Any:
    """Leave out keys that are null or empty, and write each float of over 15 digits as its bits.

    Mono may misread the last digit of such a float.
    """
    if isinstance(data, float) and not _SHORT_FLOAT.fullmatch(repr(data)):
        return {"bits": struct.unpack("<q", struct.pack("<d", data))[0]}
    if isinstance(data, dict):
        return {key: _compact(item) for key, item in data.items() if item not in (None, [], ())}
    if isinstance(data, list | tuple):
        return [_compact(item) for item in data]
    return data


def _format(section: Any) -> str:
    """Format a section as JSON. A list of objects has one to a line, for version control."""
    if isinstance(section, list) and section and isinstance(section[0], dict):
        return "[\n" + ",\n".join(f"    {_format(item)}" for item in section) + "\n  ]"
    return json.dumps(section, separators=(",", ":"))

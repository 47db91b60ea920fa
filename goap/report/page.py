"""A report as one web page, which has no script and loads nothing.

It is built as a tree of elements, so that the game's names are always text.
"""

import os
from importlib.resources import files
from itertools import chain
from typing import Final
from xml.etree.ElementTree import Element, SubElement, tostring

from goap.formats.saving import write_generated
from goap.history.counts import Measure
from goap.report.report import RunReport, Section, describe_example
from goap.report.tables import FigureCell, ReportTable, format_share

_MAX_EXAMPLES: Final = 5
_COLOURS: Final = 8
_NAMED_SHARE, _NUMBERED_SHARE = 0.03, 0.1
"""The shares from which a part of a chart has room for its name, and for its percentage."""
_POLICY: Final = "default-src 'none'; style-src 'unsafe-inline'"


def write_page(report: RunReport, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write the page. Without `force`, replace only an earlier page that nobody has edited."""
    data = to_html(report).encode(errors="backslashreplace")
    write_generated(path, data, "html", "goap report", force=force)


def to_html(report: RunReport) -> str:
    head = _add(html := Element("html", lang="en"), "head")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy"}, content=_POLICY)
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", f"Report on {report.runs[0].name}")
    _add(head, "style", files("goap.report").joinpath("page.css").read_text("utf-8"))
    body = _add(html, "body")
    for title, run in zip(report.run_titles, report.runs, strict=True):
        _add(body, "h1", title)
        _add(body, "p", run.summary, "dim")
    for heading, findings in report.findings.items():
        _add(body, "h2", heading)
        listing = _add(body, "ol" if findings else "p", "" if findings else "None.")
        for finding in findings:
            _add_figure(_add(listing, "li"), finding.text, finding.cell, report)
    _add(body, "p", "Click a finding or a figure to see the moments behind it.", "dim")
    for section in report.sections:
        _add(_add(body, "h2", section.kind), "small", section.summary, "dim")
        _add_time_chart(body, section, report)
        tables = _add(body, "div", class_="tables" + " compared" * (len(report.runs) > 1))
        for table in section.tables:
            _add_table(tables, table, report)
    return f"<!DOCTYPE html>\n{tostring(html, 'unicode', method='html')}\n"


def _add(parent: Element, tag: str, text: str = "", class_: str = "", **more: str) -> Element:
    child = SubElement(parent, tag, ({"class": class_} if class_ else {}) | more)
    child.text = text
    return child


def _add_figure(parent: Element, text: str, cell: FigureCell, report: RunReport) -> None:
    """Add text that opens to the moments of `cell`, if it has any."""
    if not (examples := cell.figure.examples(_MAX_EXAMPLES)):
        parent.text = text
        return
    _add(details := _add(parent, "details", name="moments"), "summary", text)
    moments = _add(details, "div", class_="moments")
    for example in examples:
        line = _add(moments, "p", describe_example(example, cell))
        if command := report.runs[cell.run].command(example):
            _add(line, "code", command)


def _add_time_chart(parent: Element, section: Section, report: RunReport) -> None:
    """Add a bar for each run, which divides the agents' time among their goals."""
    times = [kind[Measure.GOAL_TIME] for kind in section.counts]
    goals = [*dict.fromkeys(goal for time in times for goal, _ in time.ranked())]
    for label, kind, time in zip(report.run_labels, section.counts, times, strict=True):
        if not kind.seconds:
            continue
        bar = _add(parent, "div", label, "stack", role="img")
        bar.set("aria-label", "Time by goal")
        parts = [(goal, time[goal].amount, f"c{at % _COLOURS}") for at, goal in enumerate(goals)]
        for name, seconds, colour in (*parts, ("no goal", kind.seconds - time.amount, "none")):
            if (share := seconds / kind.seconds) > 1e-9:
                text, style = f"{name} {format_share(share)}", f"flex: {share * 1000:.2f}"
                shown = text if share >= _NUMBERED_SHARE else name * (share >= _NAMED_SHARE)
                _add(bar, "span", shown, colour, title=text, style=style)


def _add_table(parent: Element, table: ReportTable, report: RunReport) -> None:
    element, runs = _add(_add(parent, "div"), "table"), len(report.runs)
    _add(header := _add(element, "tr"), "th", table.title, rowspan=str(runs))
    for column in table.columns:
        _add(header, "th", column, "dim", colspan=str(runs))
    if runs > 1:
        header = _add(element, "tr")
        for label in report.run_labels * len(table.columns):
            _add(header, "th", label, "dim")
    for row in table.rows:
        _add(line := _add(element, "tr"), "td", row.name)
        for cell in chain(*row.columns):
            box = _add(line, "td", class_=f"run{cell.run}" + " dim" * (not cell.figure.count))
            if cell.share is not None:
                box.set("style", f"--share: {cell.share:.1%}")
            _add_figure(box, cell.text, cell, report)

from itertools import product

import pytest
from PySide6.QtGui import QColor

from studio import theme
from studio.views.live.timeline_plot import BAR_TINT

TEXT_COLOURS = ["text", "dim", "plan", "holds", "fails", "selection", "goal", "changed"]
BACKGROUNDS = ["background", "panel", "card", "rule"] + [
    f"{name}_fill" for name in ("plan", "goal", "selection", "fails")
]
schemes = pytest.mark.parametrize("scheme", [theme.DARK, theme.LIGHT], ids=["dark", "light"])


def channels(colour):
    return QColor(colour).getRgbF()[:3]


def contrast(first, second):
    """WCAG 2's ratio."""

    def luminance(rgb):
        r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    darker, lighter = sorted(map(luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


@schemes
def test_every_text_colour_is_readable_on_every_background(scheme):
    weak = [
        (text, background)
        for text, background in product(TEXT_COLOURS, BACKGROUNDS)
        if contrast(channels(getattr(scheme, text)), channels(getattr(scheme, background))) < 4.5
    ]
    assert weak == []


@schemes
def test_text_reads_on_the_tinted_bars_of_the_timeline(scheme):
    for text in TEXT_COLOURS:
        pairs = zip(channels(getattr(scheme, text)), channels(scheme.panel), strict=True)
        bar = [BAR_TINT * top + (1 - BAR_TINT) * under for top, under in pairs]
        assert contrast(channels(scheme.text), bar) >= 4.5


@schemes
def test_edges_stand_out_from_the_canvas(scheme):
    for stroke in (scheme.edge, scheme.produces, scheme.uses_up):
        assert contrast(channels(stroke), channels(scheme.background)) >= 3

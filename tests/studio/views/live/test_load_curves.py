"""The curves of the planning load."""

import math

from goap.history.history import History
from goap.history.samples import Sample, Telemetry
from goap.history.stats import Metric
from studio.views.live.load_curves import MetricPlot, metric_curve


def attached_late():
    history = History()
    for t in (3, 4, 6):
        history.add_sample(
            Sample(t, telemetry=Telemetry(1, longest=t / 1000, cache_hits=t, searches=4))
        )
    history.add_gap(9)
    history.add_sample(Sample(9, telemetry=Telemetry(1)))
    return history


def test_what_the_game_never_reported_is_a_gap_and_not_zero():
    curve = metric_curve(attached_late(), Metric.PLANNING)
    unknown = [t for t, level in enumerate(curve.levels) if math.isnan(level)]
    assert (unknown, curve.unreported) == ([0, 1, 2, 7, 8], [(0, 3), (6, 9)])
    assert (curve.levels[3], curve.caption) == (0.5, "peak 6 ms")
    assert metric_curve(History(), Metric.QUEUE).caption == "not reported"


def test_the_cache_is_drawn_as_the_share_that_its_caption_gives():
    curve = metric_curve(attached_late(), Metric.CACHE)
    assert (curve.levels[4], curve.caption) == (0.5, "52% of 25")


def test_a_history_of_no_length_has_no_label_cut_by_the_edge(qtbot):
    qtbot.addWidget(plot := MetricPlot("Planning", "text", shows_time_axis=True))
    plot.show_curve(metric_curve(History(), Metric.QUEUE), 0, 0)
    assert plot.x_axis._tickLevels == [[]]

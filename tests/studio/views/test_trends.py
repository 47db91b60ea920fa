"""The curves of the Charts tab."""

import math

from goap.history.history import History
from goap.history.samples import Sample, Telemetry
from goap.history.stats import Metric
from studio.views.live.charts import MetricPlot, metric_curve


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
    reading = metric_curve(attached_late(), Metric.PLANNING)
    unknown = [t for t, level in enumerate(reading.levels) if math.isnan(level)]
    assert (unknown, reading.unreported) == ([0, 1, 2, 7, 8], [(0, 3), (6, 9)])
    assert (reading.levels[3], reading.caption) == (0.5, "peak 6 ms")
    assert metric_curve(History(), Metric.QUEUE).caption == "not reported"


def test_the_cache_is_drawn_as_the_share_that_its_figure_gives():
    reading = metric_curve(attached_late(), Metric.CACHE)
    assert (reading.levels[4], reading.caption) == (0.5, "52% of 25")


def test_a_past_of_no_length_has_no_label_cut_by_the_edge(qtbot):
    qtbot.addWidget(curve := MetricPlot("Planning", "text", shows_time_axis=True))
    curve.show_curve(metric_curve(History(), Metric.QUEUE), 0, 0)
    assert curve.x_axis._tickLevels == [[]]

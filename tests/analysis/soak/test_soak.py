"""What a soak finds, what it does not, and how it cuts a finding down."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import goap
from goap.analysis.parallel import process_pool
from goap.analysis.soak import soak
from goap.search.problem import WhatIf
from tests.support.small_worlds import LOGGER, NOISE, logger


def found(domain, **options):
    options = {"runs": 3, "seconds": 200, "ignore": ["never-used"]} | options
    return [(finding.code, finding.subject) for finding in soak(domain, **options)]


def causes(finding):
    return [cause.rule for cause in finding.shortest.causes]


def test_a_sound_agent_has_no_finding_although_it_waits_and_is_interrupted():
    assert found(logger(NOISE), runs=12, ignore=[]) == []
    assert found(goap.sample("woodcutter_world"), ignore=[]) == []


def test_a_stuck_agent_is_cut_down_to_the_two_disturbances_that_it_takes():
    breaks = "breaks: {about_every: 60, effects: not Axe}"
    mends = "mends: {every: 5, when: Spare, effects: Axe}"
    theft = "theft: {about_every: 50, effects: not Spare}"
    [finding] = soak(logger(NOISE, breaks, mends, theft), runs=3, seconds=300)
    assert (finding.code, finding.subject, finding.severity) == ("stuck", "Work", "error")
    assert sorted(causes(finding)) == ["breaks", "theft"]
    assert finding.runs == 3


@pytest.mark.slow
def test_a_cause_is_not_mistaken_for_a_storm_whose_end_was_left_out():
    for seed in range(12):
        domain = logger(NOISE, "breaks: {about_every: 60, effects: not Axe}")
        [finding] = soak(domain, runs=1, seconds=400, seed=seed, ignore=["never-used"])
        assert causes(finding) == ["breaks"]


@pytest.mark.parametrize(("breaks", "code"), [(20, "stuck"), (1, "starved")])
def test_an_agent_that_only_eats_is_stuck_unless_starved_says_it(breaks, code):
    rules = f"breaks: {{every: {breaks}, effects: not Axe}}, fasts: {{every: 30, effects: Hungry}}"
    assert found(logger(rules), seconds=100) == [(code, "Work")]


@pytest.mark.parametrize("pace", [1, 40])
def test_dithering_at_any_pace_is_one_finding_for_both_goals(pace):
    domain = goap.loads(f"""
        facts: {{Wind: false, East: false, West: false}}
        actions: {{Rise: {{effects: East, duration: 50}}, Set: {{effects: West, duration: 50}}}}
        goals: {{Dawn: {{when: not Wind, wants: East}}, Dusk: {{when: Wind, wants: West}}}}
        world: {{turns: {{every: {pace}, effects: Wind = not Wind}}}}
    """)
    [finding] = soak(domain, seconds=300)
    assert (finding.code, finding.subject, finding.t) == ("dithering", "Dawn", 5 * pace + 0.05)
    assert (causes(finding), finding.runs) == ([], 20)


def test_dithering_that_the_agent_causes_is_found_although_it_ends():
    text = LOGGER.replace("hold: true, ", "")
    domain = goap.loads(f"{text}replan: {{preempt_every: 1}}\nworld: {{{NOISE}}}")
    [finding] = soak(domain, runs=3, seconds=300)
    assert (finding.code, finding.subject, causes(finding)) == ("dithering", "Work", ["storm"])


def test_interruptions_by_chance_are_dithering_only_if_the_goal_is_never_reached():
    hunger = "fasts: {about_every: 3, effects: Hungry}"
    assert found(logger(hunger)) == []
    slow = goap.loads(LOGGER.replace("duration: 4", "duration: 90") + f"world: {{{hunger}}}")
    assert found(slow, runs=1, seconds=60) == [("dithering", "Work")]


def test_a_long_job_that_gets_closer_between_interruptions_does_not_dither():
    text = LOGGER.replace("Wood > start(Wood)", "Wood >= 20")
    assert found(goap.loads(text + "world: {fasts: {every: 8, effects: Hungry}}")) == []


def test_a_goal_that_always_loses_is_starved_and_its_action_is_never_used():
    text = LOGGER.replace("priority: 50", "priority: 1")
    starved, *unused = soak(goap.loads(text), WhatIf(state={"Hungry": True}), seconds=20)
    assert (starved.code, starved.subject, starved.severity) == ("starved", "Feed", "warning")
    assert [(each.code, each.subject, each.seed, each.t) for each in unused] == [
        ("never-used", action, None, None) for action in ("Eat", "GoIn", "StepOut")
    ]


def test_a_goal_that_opens_during_one_long_step_is_starved_only_if_that_is_early():
    text = LOGGER.replace("priority: 50", "priority: 1").replace("duration: 4", "duration: 199")
    for every, expected in [(90, [("starved", "Feed")]), (110, [])]:
        world = f"world: {{fasts: {{every: {every}, effects: Hungry}}}}"
        assert found(goap.loads(text + world)) == expected


def test_findings_can_be_ignored_and_bad_options_are_refused():
    domain = logger("breaks: {every: 9, effects: not Axe}")
    assert found(domain, ignore=["stuck:Work", "never-used"]) == []
    for options in {"ignore": ["stuk"]}, {"runs": 0}, {"seconds": float("nan")}:
        with pytest.raises(goap.GoapError):
            soak(domain, **options)


def test_a_callable_that_raises_is_an_error():
    builder = goap.DomainBuilder("broken")
    builder.action("Do", effects=builder.fact("Done", False).set(True), cost=lambda state: 1 / 0)
    builder.goal("Finish", wants="Done")
    domain, message = builder.build(), r"seed 0, at 0 s: .*ZeroDivisionError"
    with process_pool(domain) as pool, pytest.raises(goap.CallbackError, match=message):
        soak(domain, executor=pool)


def test_progress_counts_the_runs_and_a_soak_can_be_cancelled():
    reports = []
    with pytest.raises(goap.CancelledError):
        soak(
            logger(NOISE),
            seconds=9,
            progress=lambda *report: reports.append(report),
            cancelled=lambda: len(reports) == 2,
        )
    assert reports == [(1, 20), (2, 20)]


def result_on(executor):
    domain = logger(NOISE, "breaks: {about_every: 90, effects: not Axe}")
    findings = soak(domain, runs=4, seconds=150, agents=2, executor=executor)
    assert findings
    return [finding.to_data() for finding in findings]


def test_threads_and_spawned_processes_give_the_same_findings():
    with ThreadPoolExecutor(2) as threads, process_pool(logger(NOISE), 2) as processes:
        assert result_on(threads) == result_on(processes) == result_on(None)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_findings(tmp_path):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=str(tmp_path),
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client:
        assert result_on(client.get_executor()) == result_on(None)

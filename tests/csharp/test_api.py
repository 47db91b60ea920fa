"""The C# API as a game sees it, with typed names. tests/csharp/Api/Camp.cs plays the cases."""

from collections import defaultdict

import pytest

import goap
from goap.export.csharp_names import csharp_names
from goap.export.file import export_text
from tests.support import dotnet

pytestmark = dotnet.needs_dotnet

CAMP = """
name: camp
facts:
  Logs: {min: 0, max: 9}
  Gold: {min: 0, max: 100}
  Mood: {values: [Glum, Glad]}
  Rich: {belief: Gold > 50}
  Sales: 0
targets: {Tree: {oak: {position: [3, 0], logs: 9}}}
callables: {haggling: {reads: [], stand_in: 1}}
actions:
  Chop: {target: Tree, go: true, requires: target.logs >= 1, effects: [target.logs -= 1, Logs += 1]}
  Sell: {requires: Logs >= 1, effects: [Logs -= 1, Gold += 10, Sales += 1], cost: haggling()}
goals:
  Earn: {wants: Sales > start(Sales)}
"""
UNFIT = CAMP.replace("Gold", "Coins").replace("max: 9", "max: 5").replace("Glum, ", "Sad, ")
MOODLESS = CAMP.replace("  Mood: {values: [Glum, Glad]}\n", "")


@pytest.fixture(scope="module", params=["dotnet", pytest.param("mono", marks=dotnet.needs_mono)])
def printed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("camp")
    files = {f"{n}.json": export_text(goap.loads(t)) for n, t in enumerate((CAMP, UNFIT, MOODLESS))}
    for name, text in (files | {"Names.cs": csharp_names(goap.loads(CAMP), "CampNames")}).items():
        (folder / name).write_text(text, encoding="utf-8")
    game = dotnet.build_game(folder / "Names.cs", dotnet.ROOT / "tests/csharp/Api/Camp.cs")
    lines = defaultdict(list)
    for line in dotnet.run(request.param, game, *(folder / name for name in files)).splitlines():
        case, _, text = line.partition(": ")
        lines[case].append(text)
    return lines


def test_all_wiring_mistakes_are_reported_together(printed):
    assert printed["Wiring"] == [
        "action 'Sell' has code twice",
        "sensor 'Gold' needs an interval of 0 or more",
        "unknown action 'Chopp'",
        "'Rich' is a belief, so it cannot be bound or sensed",
        "unknown kind 'Bush'",
        "fact 'Gold' is bound, and also fed by a sensor or a memory",
        "action 'Chop' has `go`, but the owner has no position; call Locate",
        "action 'Chop' has `go`, but the owner cannot move; call Travel",
        "action 'Chop' has no code; call Perform or SimulateTheRest",
        "callable 'haggling' has no function; call Callable",
    ]


def test_an_action_class_starts_on_arrival_and_stops_once_for_each_start(printed):
    status, diary = printed["Classes"]
    assert status == "Earn by Chop(near) > Sell; Ada: Chop(near), True; Chosen"
    assert diary.split("; ") == [
        *("halts", "starts Chop(near) as run 1", "stops with Success", "earns, and is Glum"),
        *("halts", "starts Chop(far) as run 2", "stops with Cancelled"),
    ]


def test_a_ticket_ends_its_own_step_once_from_any_thread(printed):
    failure, success = "1.1 camp 1 ActionFailed no buyer", "3.1 camp 1 ActionSucceeded"
    assert printed["Tickets"] == [failure, "True False", success]


def test_effects_change_the_owners_own_values_all_or_none(printed):
    assert printed["Bindings"] == ["5009 gold, 0 logs", "100 gold, 0 logs", "1 gold, 1 logs"]


def test_an_exception_is_reported_and_stops_no_other_agent(printed):
    *errors, earners = printed["Errors"]
    assert [each.split(" ", 2)[2].partition("FormatException")[0] for each in errors] == [
        "CallableFailed `position` failed with ",
        "CallableFailed the provider of Tree failed with ",
        "CallableFailed the validator of Tree failed with ",
        "CallableFailed haggling() failed with ",
        "ActionFailed ",
        "CallableFailed the hook after Chop(oak) failed with ",
    ]
    assert earners == "stop hook none"


def test_a_stack_trace_is_logged_only_for_an_exception_in_the_games_code(printed):
    assert sorted(printed["Logging"]) == [
        "camp 1: Tree 'elm', as a target of 'Chop', needs a 'logs' []",
        "camp 2: the provider of Tree failed with FormatException: no map [FormatException]",
    ]


def test_changes_to_the_crowd_wait_for_the_end_of_the_tick(printed):
    assert printed["Changes"] == [
        "0.1 Ada Note a crowd cannot be ticked from within its own tick",
        "0.1 Bob PlanInvalidated the agent was stopped",
        "0.1 Ada PlanInvalidated the agent was removed",
        "Bob: idle True",
        "Cy: idle False",
    ]


def test_a_reload_must_fit_the_code_which_may_go_on_using_a_removed_fact(printed):
    unfit, *rest = printed["Reloads"]
    for part in "'Logs' cannot have a narrower", "'Gold' cannot be removed", "lose the value Glum":
        assert part in unfit
    assert rest == ["unknown domain 'other'", "True", "Glad"]


def test_a_damaged_save_changes_nothing_and_one_of_an_older_domain_opens(printed):
    assert printed["Saves"] == [
        *["cannot restore the crowd: the data is damaged"] * 2,
        "unknown agent 'Eve'",
        "cannot restore 'Ada': 'Logs' is an int, so it cannot be 'x'",
        "cannot restore 'Ada': its version is 3; this release reads 2",
        "cannot restore 'Ada': the data is damaged",
        "3 2",
        "Ada: the domain has changed; not restored: fact 'Mood'",
        "700 0",
    ]


def test_misuse_is_refused_with_its_cause(printed):
    assert printed["Misuse"] == [
        "a brain cannot change once it has an agent",
        "there is already an agent named 'camp 1'",
        "a tick takes a finite number of seconds, 0 or more, not nan",
        "'Gold' is bound read-only; change it in the game",
        "'Logs' must be from 0 to 9, so it cannot be -1",
        "unknown fact 'Lgos' in the domain 'camp'",
        "unknown group 'night' in the domain 'camp'",
        "unknown kind of stimulus 'smell' in the domain 'camp'",
        "a budget must allow 1 or more a tick",
        "Sell has no target with a position",
        "Sell has no target whose thing is a System.String",
    ]

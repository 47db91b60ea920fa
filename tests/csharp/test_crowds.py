"""C# crowds allocate nothing once they are warm, and run side by side on threads."""

import pytest

import goap
from tests.support.csharp_crowds import measure, settlement_domains
from tests.support.dotnet import needs_dotnet, on_both_hosts

pytestmark = needs_dotnet


def test_a_warm_tick_allocates_nothing_though_plans_change_and_a_handler_listens():
    domains = [*map(goap.sample, ("woodcutter", "farmer", "guard_post", "village", "soldier"))]
    [[warming, warm]] = measure("dotnet", domains, 10, [(20_000, 0.1), (2000, 0.1)], listens=True)
    assert warming["bytes"] > warm["bytes"] == 0
    assert warm["events"] > warming["events"]
    assert warm["expansions"] > 0


@pytest.mark.slow
def test_a_warm_settlement_allocates_nothing():
    periods = [(20_000, 0.25), (400, 0.25)]
    [[warming, warm]] = measure("dotnet", settlement_domains(2, 60), 4, periods, settlement=True)
    assert warm["bytes"] == 0
    assert warm["steps"] - warming["steps"] > 50 < warm["expansions"]


@on_both_hosts
@pytest.mark.slow
def test_crowds_on_several_threads_share_brains_and_do_what_one_does_alone(host):
    def run(threads):
        options = {"settlement": True, "listens": True}
        found = measure(host, settlement_domains(2, 60), 12, [(240, 0.5)], threads, **options)
        return [(each["steps"], each["expansions"], each["events"]) for [each] in found]

    [alone] = run(1)
    assert run(4) == [alone] * 4
    assert min(alone) > 100

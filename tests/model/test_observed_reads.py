import goap
from goap.analysis.graph.model import EdgeKind, dependencies, domain_graph
from goap.formats.document import from_document, to_document


def dashed(domain):
    return {
        dep.source.name
        for dep in dependencies(domain_graph(domain))
        if dep.kind is EdgeKind.CALLABLE
    }


def test_observed_reads_draw_the_graph_here_and_elsewhere_but_never_narrow_the_search():
    builder = goap.DomainBuilder("path")
    for name in ("Bridge", "Boat", "Weather", "Across"):
        builder.fact(name, name == "Bridge")
    builder.action("Cross", requires=lambda s: s["Bridge"] or s["Boat"], effects="Across")
    builder.action("Build", effects="Boat")
    builder.goal("Arrive", wants="Across")
    domain = builder.build()
    assert dashed(domain) == set()
    goap.plan(domain)
    assert dashed(domain) == {"Bridge"}
    assert goap.plan(domain, {"Bridge": False}).steps == ("Build", "Cross")
    assert dashed(domain) == dashed(from_document(to_document(domain))) == {"Bridge", "Boat"}

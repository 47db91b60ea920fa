"""A script that runs Graphviz in a child process. It imports nothing of `goap`, to start fast.

It reads DOT source, and writes the format that its argument names: `svg`, `png`, or `layout` for
the positions of nodes and edges as JSON.
"""

import json
import sys
import warnings
from typing import Final

import pygraphviz

_MAX_SIDE_INCHES: Final = 64
_DOTS_PER_INCH: Final = 144


def main(output_format: str) -> None:
    warnings.simplefilter("ignore")
    graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
    if output_format == "layout":
        graph.layout(prog="dot")
        nodes = [(node, node.attr["pos"]) for node in graph.nodes()]
        edges = [(*edge, edge.attr["pos"], edge.attr.get("lp")) for edge in graph.edges()]
        json.dump({"nodes": nodes, "edges": [edge for edge in edges if edge[2]]}, sys.stdout)
        return
    if output_format == "png":
        graph.graph_attr.update(dpi=_DOTS_PER_INCH, size=_MAX_SIDE_INCHES)
    sys.stdout.buffer.write(graph.draw(format=output_format, prog="dot"))


if __name__ == "__main__":
    main(sys.argv[1])

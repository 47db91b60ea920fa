"""The layout's child process: DOT source in, geometry out. Imports no more than it must."""

import json
import sys

import pygraphviz


def main() -> None:
    graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
    graph.layout(prog="dot")
    nodes = [(node, node.attr["pos"]) for node in graph.nodes()]
    edges = [(*edge, edge.attr["pos"], edge.attr.get("lp")) for edge in graph.edges()]
    json.dump({"nodes": nodes, "edges": [edge for edge in edges if edge[2]]}, sys.stdout)


if __name__ == "__main__":
    main()

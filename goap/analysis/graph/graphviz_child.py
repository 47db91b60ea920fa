"""A script that runs Graphviz in a child process. It imports nothing of `goap`, to start fast.

It reads DOT source, and writes the format that its argument names: `svg` or `png`.
"""

import sys
import warnings
from typing import Final

import pygraphviz

_MAX_SIDE_INCHES: Final = 64
_DOTS_PER_INCH: Final = 144


def main(output_format: str) -> None:
    warnings.simplefilter("ignore")
    graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
    if output_format == "png":
        graph.graph_attr.update(dpi=_DOTS_PER_INCH, size=_MAX_SIDE_INCHES)
    sys.stdout.buffer.write(graph.draw(format=output_format, prog="dot"))


if __name__ == "__main__":
    main(sys.argv[1])

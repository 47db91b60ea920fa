"""An export's child process: DOT source in, an image out. Imports no more than it must."""

import sys
import warnings
from typing import Final

import pygraphviz

_LONGEST_SIDE_INCHES: Final = 64
_DOTS_PER_INCH: Final = 144


def main(image_format: str) -> None:
    warnings.simplefilter("ignore")
    graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
    if image_format == "png":
        graph.graph_attr.update(dpi=_DOTS_PER_INCH, size=_LONGEST_SIDE_INCHES)
    sys.stdout.buffer.write(graph.draw(format=image_format, prog="dot"))


if __name__ == "__main__":
    main(sys.argv[1])

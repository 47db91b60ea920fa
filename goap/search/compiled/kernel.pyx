# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False, binding=False
"""The forward searches in C. Each expands the same nodes as the reference kernel, in order.

The parts are included rather than imported, so that the C compiler inlines across them.
"""

cimport cython
from cpython cimport array
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawMalloc, PyMem_RawRealloc
from libc.math cimport INFINITY, NAN, ceil, fabs, floor, fmod, isfinite, isnan, rint, sqrt
from libc.stdint cimport INT32_MAX, INT64_MAX, INT64_MIN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

import array
import time
from itertools import accumulate, groupby

from goap.compiler import hidden
from goap.expr import terms, values
from goap.search import kernel as contract, result
from goap.search.heuristics import demand as reference_demand

ctypedef uint64_t Word

cdef int64_t DEAD_END = contract.DEAD_END
cdef int64_t MAX_TOTAL = contract.MAX_TOTAL
cdef int64_t MICRO = values.MICRO
cdef double MAX_FLOAT = values.MAX_FLOAT

cdef enum:
    NO_NODE = -1

include "machine.pxi"
include "heap.pxi"
include "fields.pxi"
include "expressions.pxi"
include "arithmetic.pxi"
include "lowering.pxi"
include "sieve.pxi"
include "operators.pxi"
include "change_sets.pxi"
include "table.pxi"
include "relaxation.pxi"
include "layers.pxi"
include "relaxed.pxi"
include "lmcut.pxi"
include "resources.pxi"
include "demand.pxi"
include "candidates.pxi"
include "nodes.pxi"
include "frontier.pxi"
include "program.pxi"
include "run.pxi"
include "astar.pxi"
include "guided.pxi"

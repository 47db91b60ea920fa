# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False, binding=False
"""Forward A* in C. It expands the same nodes, in the same order, as the reference kernel.

The parts are included rather than imported, so that the C compiler inlines across them.
"""

cimport cython
from cpython cimport array
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawMalloc, PyMem_RawRealloc
from libc.math cimport fabs, floor, fmod, isfinite, rint, sqrt
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

import array
import time
from operator import attrgetter

from goap.model import terms, values
from goap.search import kernel as contract

ctypedef uint64_t Word

cdef int64_t DEAD_END = contract.DEAD_END
cdef int64_t MAX_TOTAL = contract.MAX_TOTAL
cdef int64_t MICRO = values.MICRO
cdef double MAX_FLOAT = values.MAX_FLOAT

cdef enum:
    NO_NODE = -1

include "machine.pxi"
include "fields.pxi"
include "expressions.pxi"
include "arithmetic.pxi"
include "lowering.pxi"
include "sieve.pxi"
include "operators.pxi"
include "relaxation.pxi"
include "layers.pxi"
include "relaxed.pxi"
include "lmcut.pxi"
include "nodes.pxi"
include "frontier.pxi"
include "program.pxi"
include "astar.pxi"

"""Caches for results that are computed from a domain."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import TYPE_CHECKING, Any, Final, TypeVar, TypeVarTuple

if TYPE_CHECKING:
    from goap.model.domain import Domain

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
Args = TypeVarTuple("Args")

_lock: Final = threading.Lock()


class BoundedCache(dict[K, V]):
    """A dict that drops its oldest entry when it is full. Any thread may use it."""

    __slots__ = ("_max_size",)

    def __init__(self, max_size: int = 1024) -> None:
        self._max_size = max_size

    def get_or_create(self, key: K, create: Callable[[], V]) -> V:
        """Return the value for `key`. If there is none, store the result of `create` first."""
        value = self.get(key)
        return self.add(key, create()) if value is None else value

    def add(self, key: K, value: V) -> V:
        """Store `value` unless `key` already has one, and return the stored value."""
        with _lock:
            value = self.setdefault(key, value)
            if len(self) > self._max_size:
                del self[next(iter(self))]
        return value


def cached_per_domain(function: Callable[["Domain", *Args], V]) -> Callable[["Domain", *Args], V]:
    """Cache the results of a function that takes a domain and then hashable positional arguments.

    The results are stored on the domain, so they are freed with it. A dictionary with weak keys
    would never free them, because most results refer to their domain.
    """
    name = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def cached(domain: "Domain", *args: *Args) -> V:
        try:
            return domain.__dict__[name][args]  # type: ignore[no-any-return]
        except KeyError:
            pass
        return cache_of(function, domain).add(args, function(domain, *args))

    return cached


def cache_of(function: Callable[..., V], domain: "Domain") -> BoundedCache[tuple[Any, ...], V]:
    """Return the cache in which a `cached_per_domain` function keeps its results for `domain`."""
    name = f"{function.__module__}.{function.__qualname__}"
    cache: BoundedCache[tuple[Any, ...], V] = domain.__dict__.setdefault(name, BoundedCache())
    return cache


def drop_cached_results(domain: "Domain") -> None:
    """Empty the caches of a domain that is no longer used. It stays valid.

    They form a reference cycle with it, which only a full garbage collection would free.
    """
    for cache in list(domain.__dict__.values()):
        if isinstance(cache, BoundedCache):
            with _lock:
                results = list(cache.values())
                cache.clear()
            for result in results:
                if isinstance(result, type(domain)):
                    drop_cached_results(result)

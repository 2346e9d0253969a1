"""Counting the members of a set of whole numbers up to a given one, without searching."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
MOST_BITS_A_MEMBER = 256
PIECE = 2**15  # stays in the cache


class Ranks:
    """A bit for each number below `size`, in words of 64, and a running count of the words' bits.

    A sparse set keeps only the words that have a member, and finds those through a `Ranks` of its own.
    """

    def __init__(self, members: list[Numbers], size: int) -> None:
        is_sparse = size > max(2**20, MOST_BITS_A_MEMBER * sum(map(len, members)))
        self._kept = Ranks([some >> 6 for some in members], (size >> 6) + 1) if is_sparse else None
        self._words = np.zeros((self._kept.count if self._kept else size >> 6) + 1, np.uint64)
        self._starts = np.zeros(len(self._words) * is_sparse, np.int64)
        for some in map(np.sort, chain.from_iterable(map(_pieces, members))):
            firsts = np.flatnonzero(np.diff(some >> 6, prepend=-1))
            places = some[firsts] >> 6
            if self._kept:
                places = self._kept.count_up_to(places)
                self._starts[places] = some[firsts] & ~63
            self._words[places] |= np.bitwise_or.reduceat(np.uint64(1) << (some & 63).view(np.uint64), firsts)
        self._counts = np.bitwise_count(self._words).cumsum(dtype=np.int64)
        self._words >>= 1  # so that a shift by a number's own bit leaves just the members above it
        self.count: int = int(self._counts[-1])

    def count_up_to(self, numbers: Numbers) -> Numbers:
        """How many distinct members are at or below each number."""
        return np.concatenate([self._count(some) for some in _pieces(numbers)])

    def _count(self, numbers: Numbers) -> Numbers:
        if self._kept:
            places = self._kept.count_up_to(numbers >> 6)
            bits = np.minimum(numbers - self._starts.take(places), 63)
        else:
            places, bits = numbers >> 6, numbers & 63
        return np.asarray(
            self._counts.take(places) - np.bitwise_count(self._words.take(places) >> bits.view(np.uint64))
        )


def _pieces(numbers: Numbers) -> list[Numbers]:
    return np.split(numbers, range(PIECE, len(numbers), PIECE))

"""A bitmap rank index: it counts the members of a set of integers up to a given number, without searching."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray

Int64s = NDArray[np.int64]
MOST_BITS_PER_MEMBER = 256  # beyond this the set is stored as a sparse one
CHUNK = 2**15  # this many numbers stay in the CPU's cache


class RankIndex:
    """One bit for each number below `size`, in words of 64 bits, with a running count of the set bits.

    A sparse set stores only the words that have a member, and finds them through a second RankIndex.
    """

    def __init__(self, members: list[Int64s], size: int) -> None:
        is_sparse = size > max(2**20, MOST_BITS_PER_MEMBER * sum(map(len, members)))
        self._word_index = RankIndex([each >> 6 for each in members], (size >> 6) + 1) if is_sparse else None
        self._words = np.zeros((self._word_index.count if self._word_index else size >> 6) + 1, np.uint64)
        self._word_starts = np.zeros(len(self._words) if is_sparse else 0, np.int64)
        for numbers in map(np.sort, chain.from_iterable(map(_chunks, members))):
            first_in_word = np.flatnonzero(np.diff(numbers >> 6, prepend=-1))
            words = numbers[first_in_word] >> 6
            if self._word_index:
                words = self._word_index.count_up_to(words)
                self._word_starts[words] = numbers[first_in_word] & ~63
            self._words[words] |= np.bitwise_or.reduceat(np.uint64(1) << (numbers & 63).view(np.uint64), first_in_word)
        self._running_counts = np.bitwise_count(self._words).cumsum(dtype=np.int64)
        # After this, shifting a word by a number's own bit leaves only the members above that number.
        self._words >>= 1
        self.count: int = int(self._running_counts[-1])

    def count_up_to(self, numbers: Int64s) -> Int64s:
        """How many distinct members are at or below each number."""
        return np.concatenate([self._count(chunk) for chunk in _chunks(numbers)])

    def _count(self, numbers: Int64s) -> Int64s:
        if self._word_index:
            words = self._word_index.count_up_to(numbers >> 6)
            bits = np.minimum(numbers - self._word_starts.take(words), 63)
        else:
            words, bits = numbers >> 6, numbers & 63
        members_above = np.bitwise_count(self._words.take(words) >> bits.view(np.uint64))
        return np.asarray(self._running_counts.take(words) - members_above)


def _chunks(numbers: Int64s) -> list[Int64s]:
    return np.split(numbers, range(CHUNK, len(numbers), CHUNK))

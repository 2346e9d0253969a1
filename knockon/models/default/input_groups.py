"""Which of a model's inputs share a theme, a source or an effect, as arrays in the order of its matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from knockon.models.inputs import Flags, Floats, Indices
from knockon.models.traits import InputTraits, Source, Theme, TraitsByInput


@dataclass(frozen=True)
class InputGroups:
    traits: list[InputTraits]

    @classmethod
    def of(cls, names: Sequence[str], traits: TraitsByInput) -> "InputGroups":
        return cls([traits[name] for name in names])

    def made_from(self, source: Source) -> Flags:
        return np.array([source in each.sources for each in self.traits])

    def blank_unknown_aircraft(self, matrix: Floats, rows: pa.Table) -> Floats:
        """A flight with no tail loses all that comes from tails, in place, as some training rows do."""
        unknown = np.flatnonzero(rows["leg_number"].is_null())
        matrix[np.ix_(unknown, np.flatnonzero(self.made_from(Source.TAILS)))] = np.nan
        return matrix

    @property
    def not_from_tails(self) -> Indices:
        """A blank tail nearly always means a cancellation, so only these inputs may forecast one."""
        return np.flatnonzero(~self.made_from(Source.TAILS))

    @property
    def effects(self) -> tuple[int, ...]:
        return tuple(int(each.effect) for each in self.traits)

    @property
    def theme_matrix(self) -> Floats:
        """[inputs, themes], with a 1 at each input's theme."""
        return np.array([[each.theme is theme for theme in Theme] for each in self.traits], np.float32)

"""The raw columns that a model reads, and the one that it predicts."""

from msgspec import Struct

# In a number column these mean missing, in any letter case. In a text column only a blank does.
MISSING_WORDS = ("", "na", "n/a", "nan", "null", "?")
# A boolean column also takes these, in any letter case.
BOOLEAN_WORDS = {"false": 0.0, "true": 1.0}
# What may pad a cell. Text made only of these is blank.
PADDING = " \t\r\n\xa0"

Label = str | bool | int | float


class NumberColumn(Struct, frozen=True, tag="number", tag_field="kind", forbid_unknown_fields=True):
    """Its value is a float, NaN when missing. `low` and `high` are the range seen in training."""

    name: str
    low: float
    high: float
    boolean: bool = False


class CategoryColumn(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    """Its value is a code: the position of the level, or one of the two codes after the last level."""

    name: str

    @property
    def level_names(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def missing_code(self) -> int:
        return len(self.level_names)

    @property
    def unseen_code(self) -> int:
        return self.missing_code + 1


class TextCategories(CategoryColumn, frozen=True, tag="text"):
    """Each level is every spelling that training merged, the commonest first. Generated code matches them exactly."""

    levels: tuple[tuple[str, ...], ...]

    @property
    def level_names(self) -> tuple[str, ...]:
        return tuple(spellings[0] for spellings in self.levels)

    @property
    def codes(self) -> dict[str, int]:
        return {spelling: code for code, spellings in enumerate(self.levels) for spelling in spellings}


class NumericCategories(CategoryColumn, frozen=True, tag="numeric categories"):
    """Read as a number column is, then compared by value with the ascending levels."""

    levels: tuple[float, ...]

    @property
    def level_names(self) -> tuple[str, ...]:
        return tuple(repr(value).removesuffix(".0") for value in self.levels)


Column = NumberColumn | TextCategories | NumericCategories


class NumberTarget(Struct, frozen=True, tag="number", tag_field="kind", forbid_unknown_fields=True):
    """`spread` is the standard deviation in training, the unit in which targets must agree."""

    name: str
    low: float
    high: float
    mean: float
    spread: float


class ClassTarget(Struct, frozen=True, tag="class", tag_field="kind", forbid_unknown_fields=True):
    """The labels are sorted, and all of one type."""

    name: str
    labels: tuple[Label, ...]


Target = NumberTarget | ClassTarget

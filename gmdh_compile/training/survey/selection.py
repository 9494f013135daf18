"""Which columns training uses, and why it leaves out the others."""

import re
from collections.abc import Collection, Mapping

from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import PADDING, Column, NumberColumn, NumericCategories, TextCategories
from gmdh_compile.network.model import LeftOut
from gmdh_compile.tables.limits import MAX_CATEGORIES
from gmdh_compile.tables.table import Kind
from gmdh_compile.tables.wording import quoted
from gmdh_compile.training.survey.counting import ValueCounts
from gmdh_compile.training.survey.summary import Summary, Survey

# What the file reader and pandas call a column that has no name.
UNNAMED = re.compile(r"column \d+|Unnamed: \d+|")
KEY_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uid|uuid|key|pk|#)|id[\W_].*|.+[\W_](no|nr|number|num)\.?|no\.?|nr\.?|#|idx|index|serial"
    r"|row(id|names?)?|(customer|user|order|passenger|patient|product|record|item|client)id)|.*[a-z]I[dD]"
)
# A column that goes up by one under such a name is a quantity: a time, or the setting of an experiment.
QUANTITY_NAME = re.compile(
    r"(.*[\W_])?([tx]\d*|n|(year|month|week|day|hour|minute|second|step|period|cycle|epoch)s?|yr|time|age|trend"
    r"|dose|size|count|temp|temperature|speed|length|depth|distance|level|quantity)([\W_].*)?",
    re.IGNORECASE,
)
YEARS = range(1500, 2201)
# Fewer values than this may all differ by chance.
MIN_DISTINCT = 8
LONGEST_KEY = 64
OVERRULE = "; --use (use= in Python) overrules"
EMPTY, CONSTANT = "no values", f"constant{OVERRULE}"


def looks_like_key(name: str) -> bool:
    return bool(KEY_NAME.fullmatch(name) or UNNAMED.fullmatch(name))


def select_columns(
    survey: Survey, summary: Summary, kinds: Mapping[str, Kind], trusted: Collection[str], named: bool
) -> dict[str, Column | LeftOut]:
    """A verdict on each surveyed column. `trusted` ones are used whatever they look like."""
    verdicts: dict[str, Column | LeftOut] = {}
    suspects: dict[str, LeftOut] = {}
    numbers = summary.numbers
    for k, (name, low, high) in enumerate(
        zip(survey.numbers, numbers.low.tolist(), numbers.high.tolist(), strict=True)
    ):
        verdicts[name] = NumberColumn(name, low, high, kinds[name] == "boolean")
        if low > high:
            verdicts[name] = LeftOut(name, EMPTY)
        elif name in trusted:
            continue
        elif low == high and not numbers.has_gaps[k]:
            verdicts[name] = LeftOut(name, CONSTANT)
        elif named and numbers.counts_rows[k] and _is_counter(name, low, high):
            suspects[name] = LeftOut(name, f"a row counter{OVERRULE}", not UNNAMED.fullmatch(name))
        elif numbers.distinct[k] and summary.training_rows >= MIN_DISTINCT and high - low + 1 >= summary.training_rows:
            suspects[name] = LeftOut(
                name, f"an identifier by its name and values{OVERRULE}", not UNNAMED.fullmatch(name)
            )

    for name, values in zip(survey.categories, summary.categories, strict=True):
        if named and name not in trusted and (unique := _as_unique_text(name, values)):
            suspects[name] = unique
        if not values.overflowed:
            verdicts[name] = _categories(name, values, kinds[name], name in trusted)
        elif name in suspects:
            verdicts[name] = suspects[name]
        else:
            raise InputError(
                f"the column {quoted(name)} has more than the limit of {MAX_CATEGORIES:,} categories: "
                "group them, or leave it out with --ignore"
            )
    others_remain = any(not isinstance(v, LeftOut) and name not in suspects for name, v in verdicts.items())
    return verdicts | suspects if others_remain else verdicts


def _is_counter(name: str, low: float, high: float) -> bool:
    if looks_like_key(name):
        return True
    if QUANTITY_NAME.fullmatch(name) or (int(low) in YEARS and int(high) in YEARS):
        return False
    # The first rows may be held out, so a counter need not be seen to start at 0 or 1.
    return high - low >= (MIN_DISTINCT if 0 <= low <= 3 else 100)


def _as_unique_text(name: str, values: ValueCounts) -> LeftOut | None:
    distinct = len(values.counts)
    share = 0.5 if values.overflowed else 0.9
    if distinct < (2 if looks_like_key(name) else MIN_DISTINCT) or distinct < share * values.total:
        return None
    is_key = not values.gaps and max(map(len, values.counts)) <= LONGEST_KEY and not UNNAMED.fullmatch(name)
    overrule = "" if values.overflowed else OVERRULE
    return LeftOut(name, f"an identifier or free text, different in nearly every row{overrule}", is_key)


def _categories(name: str, values: ValueCounts, kind: Kind, trusted: bool) -> Column | LeftOut:
    column: TextCategories | NumericCategories
    if kind == "number":
        column = NumericCategories(name, tuple(sorted(values.counts)))
    else:
        # A padded file should still give code that knows the plain spelling.
        levels = (tuple(dict.fromkeys([*group, group[0].strip(PADDING)])) for group in values.spellings())
        column = TextCategories(name, tuple(levels))
    if not column.levels:
        return LeftOut(name, EMPTY)
    return LeftOut(name, CONSTANT) if len(column.levels) == 1 and not values.gaps and not trusted else column

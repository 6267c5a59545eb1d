"""The types that a variable can be declared with."""

from abduce.model.types.any_of import ANY_OF
from abduce.model.types.base import ValueType
from abduce.model.types.date import DATE
from abduce.model.types.number import NUMBER
from abduce.model.types.one_of import ONE_OF
from abduce.model.types.quantities import MomentType
from abduce.model.types.sequence import SEQUENCE
from abduce.model.types.text import TEXT
from abduce.model.types.time import TIME
from abduce.model.types.yes_no import YES_NO

# By the name of the grammar's rule for each.
TYPES: dict[str, ValueType] = {
    "yes_no": YES_NO,
    "one_of": ONE_OF,
    "any_of": ANY_OF,
    "number": NUMBER,
    "date": DATE,
    "time": TIME,
    "text": TEXT,
    "sequence_of": SEQUENCE,
}
MOMENTS = [each for each in TYPES.values() if isinstance(each, MomentType)]

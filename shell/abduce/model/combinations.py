"""The ways in which a variable's rules can combine, as far as the layers below the calculi need to know."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Combination:
    # What follows `by`, and the types of variable that may have it. `moment` stands for every `MomentType`.
    word: str = ""
    types: tuple[str, ...] = ()
    # Only the first rule that holds counts.
    is_ordered: bool = False
    # The rules give points, which add up.
    adds: bool = False
    # Of the rules that hold, the one with the least or the greatest number counts.
    takes_extreme: bool = False
    # Any premise above 0 fires a rule, and the variable may choose its operators.
    is_fuzzy: bool = False
    concludes_terms: bool = False
    # A rule may conclude a set of values, and belief in a set is more than belief in its best member.
    concludes_sets: bool = False
    # A value can be partly believed and partly disbelieved at once.
    is_graded: bool = False
    # The variable starts from a `prior`, and its rules give likelihood ratios in place of a cf.
    has_prior: bool = False
    runs_on_columns: bool = True


# Without `by`, certainties combine and numbers must agree.
PLAIN = Combination()

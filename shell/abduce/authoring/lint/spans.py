"""Which numbers an expression can come to."""

from collections.abc import Sequence

from abduce.maths.operations import INF
from abduce.model.formulas import Aggregate, AtLeast, Call, Conditional, Count, Formula, Measure, Number, Read
from abduce.model.model import Model
from abduce.model.ranges import Stretch, hull, summed
from abduce.model.rules import Conclusion
from abduce.model.variables import Variable


class Domains:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._by_name: dict[str, Stretch] = {}

    def add(self, variable: Variable, conclusions: Sequence[Conclusion]) -> None:
        """Call it for a number after all those that it is found from."""
        found = Stretch(continuous=True)
        if variable.formula is not None:
            found = self.of(variable.formula)
        elif conclusions and not variable.askable and not variable.combination.is_fuzzy:
            parts = [self.of(each.expression) for each in conclusions if each.expression]
            if variable.by == "sum":
                parts = [summed(*(hull(part, Stretch(0, 0, True)) for part in parts))]
            if variable.default and variable.default.number is not None:
                parts.append(self.of(Number(variable.default.number)))
            found = hull(*parts)
        whole = variable.whole or found.whole
        low, high = max(variable.low, found.low), min(variable.high, found.high)
        if low > high:
            low, high = variable.low, variable.high
        self._by_name[variable.name] = Stretch(low, high, whole, found.continuous and not whole)

    def of(self, formula: Formula) -> Stretch:
        match formula:
            case Number(value):
                return Stretch(value, value, float(value).is_integer())
            case Read(name) if formula.type.is_quantity:
                return self._by_name[name]
            case Count(parts):
                return Stretch(0, len(parts), True)
            case Aggregate("count", context, AtLeast(parts=(), rank=0)) if not (
                formula.among or self._model.contexts[context]
            ):
                return Stretch(self._model.variables[context].low, INF, True)
            case Aggregate("count"):
                return Stretch(0, INF, True)
            case Aggregate(_, _, part):
                return self.of(part)._replace(low=-INF, high=INF)
            case Measure(function):
                return Stretch(-1 if function in ("certainty", "confirmation") else 0, 1, continuous=True)
            case Conditional(_, then, otherwise):
                return hull(self.of(then), self.of(otherwise))
            case Call(_, operands):
                return formula.definition.bounds(*map(self.of, operands))
        return Stretch(continuous=True)

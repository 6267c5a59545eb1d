"""`one of`: values that are rivals."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from abduce.maths.certainty import CERTAIN, exclusive, weight
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, Mask, Num, Operations
from abduce.model.beliefs import (
    ANSWERED,
    Belief,
    CertainValue,
    Degrees,
    strengths,
    weights_of,
)
from abduce.model.domains import Answer, Domain, Value
from abduce.model.reading import (
    AnswerReader,
    Unreadable,
)
from abduce.model.types.base import Field
from abduce.model.types.choices import ChoiceType


class OneOf(ChoiceType):
    word = "one of"
    values_are_rivals = True
    has_one_state = True

    def read_plain(self, domain: Domain, raw: object) -> Answer | None:
        return Answer(((raw, 1.0),)) if type(raw) is str and raw in domain.values else None

    def read_pair(self, domain: Domain, value: object, cf: float) -> Answer | None:
        return Answer(((value, cf),)) if type(value) is str and value in domain.values else None

    def parts(self, raw: object, reader: AnswerReader) -> list[object]:
        if parts := super().parts(raw, reader):
            return parts
        raise Unreadable(reader.language.say("this names no value."))

    def answer_of(self, domain: Domain, said: Iterable[tuple[str, float]]) -> Answer:
        said = list(said)
        answer, certain = super().answer_of(domain, said), [value for value, cf in said if cf >= CERTAIN]
        if len(certain) > 1:
            reason = domain.language.say(
                "only one value can be certain; choose one, or share it: {first} 0.6, {second} 0.4",
                first=domain.label_of(certain[0]),
                second=domain.label_of(certain[1]),
            )
            raise Unreadable(reason, is_complete=True)
        return answer

    def accepts(self, domain: Domain) -> str:
        return domain.language.one_of(self.labels(domain))

    def hint(self, domain: Domain) -> str:
        return "" if self.menu(domain) else self.accepts(domain)

    def field(self, domain: Domain) -> Field:
        return Field("radio", domain.values)

    def schema(self, domain: Domain) -> dict[str, Any]:
        return {"type": "string", "enum": list(domain.values)}

    def answers_to_try(
        self, domain: Domain, now: Answer | None, landmarks: Sequence[Any]
    ) -> Iterator[Answer]:
        return (Answer(((value, 1.0),)) for value in domain.values)

    def belief(self, domain: Domain, answer: Answer) -> Belief:
        if len(answer.cfs) == 1 and answer.cfs[0][1] == 1:
            return _certain(len(domain.values), domain.values.index(answer.cfs[0][0]))
        return super().belief(domain, answer)

    def from_cfs(self, ops: Operations, cfs: Sequence[Num], weights: Sequence[Num], origin: Num) -> Degrees:
        cfs = exclusive(ops, cfs, weights)
        return Degrees(cfs, [0.0 - cf for cf in cfs], origin, weights)

    def is_known(self, ops: Operations, belief: Degrees, threshold: float) -> Mask:
        return belief.probable | (ops.greatest(belief.pro) > threshold + DEGREE_TOLERANCE)

    def in_the_lead(self, ops: Operations, belief: Degrees) -> list[Mask]:
        ranks = strengths(ops, belief)
        top = ops.greatest(ranks)
        return [rank >= top - DEGREE_TOLERANCE for rank in ranks]

    def as_result(self, domain: Domain, answer: Answer) -> Value:
        said = {value: cf for value, cf in answer.cfs if cf > 0}
        return max(said, key=said.__getitem__, default=None)


@lru_cache(maxsize=256)
def _certain(size: int, position: int) -> Degrees:
    """All its rivals fare alike, so the belief is worked out for just one of them."""
    pair = ONE_OF.from_cfs(FLOATS, [1.0, 0.0], [weight(FLOATS, 1.0), 0.0], ANSWERED)
    pro, con, weights = (
        [rival] * position + [own] + [rival] * (size - position - 1)
        for own, rival in (pair.pro, pair.con, weights_of(FLOATS, pair))
    )
    return CertainValue(pro, con, ANSWERED, weights, position=position)


ONE_OF = OneOf()

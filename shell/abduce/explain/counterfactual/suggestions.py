"""`what would make`: the fewest changed answers that make a claim the result."""

from collections.abc import Callable, Iterator, Sequence

from abduce.cases.answers import write_case
from abduce.cases.claims import Claim
from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import open_questions
from abduce.engine.asking.quick import values_in_doubt
from abduce.engine.gc_pause import collection_paused
from abduce.engine.inquiry import Inquiry
from abduce.errors import AbduceError
from abduce.explain.counterfactual.rounding import visibly
from abduce.explain.counterfactual.search import Found, Search, is_reached
from abduce.explain.plain import PlainPhrases
from abduce.explain.statements import statement_of, sureness
from abduce.explain.tree import Explanation, Step
from abduce.maths.operations import INF
from abduce.model.domains import Answer, Answers
from abduce.model.formulas import Is
from abduce.model.instances import declared_name

_MOST_QUESTIONS = 3


class Suggestions(Explanation):
    """An explanation that also holds its suggestions as data."""

    def __init__(
        self,
        *roots: Step,
        changes: Sequence[dict[str, object]] = (),
        runs: int = 0,
        ran_out: bool = False,
        fewest: bool = False,
    ) -> None:
        super().__init__(*roots)
        # Each is a dict that `what_if` takes, the sure ones first, and then the shortest.
        # One empty dict means that it is so already.
        self.changes = list(changes)
        self.runs = runs
        # Whether the budget ended the search while as short a suggestion could still have been found.
        self.ran_out = ran_out
        # Whether it is shown that no fewer certain answers would do, or without suggestions, that none would.
        self.fewest = fewest
        roots[0].facts |= {"runs": runs, "ran_out": ran_out, "fewest": fewest}


@collection_paused()
def what_would_make(
    inquiry: Inquiry, claim: Claim, budget: int | None, changed: Callable[[Answers], Inquiry]
) -> Suggestions:
    """`budget` is the most runs to make. Without it, a larger knowledge base gets fewer.

    `changed` gives the case as the person would meet it after some changes.
    """
    if budget is not None and (isinstance(budget, bool) or not isinstance(budget, int) or budget < 1):
        raise AbduceError(f"the budget is a whole number of runs, 1 or more, and not {budget!r}")
    language, aim = (
        inquiry.program.model.language,
        PlainPhrases(inquiry.case.model).condition(claim.condition),
    )
    claim = visibly(inquiry.case.model, claim)
    if is_reached(inquiry.case, claim):
        text = language.say("Nothing needs to change: {claim} already.", claim=aim)
        return Suggestions(Step("note", text), changes=[{}], fewest=True)
    search = Search(inquiry, claim, budget)
    search.run()
    judged = [(found, _could_overturn(claim, found, changed)) for found in search.found]
    kept = sorted(
        ((found, left) for found, left in judged if left is not None), key=lambda pair: bool(pair[1])
    )
    size = min((len(found.answers) for found, _ in kept), default=INF)
    is_shown = size <= max(1, search.least_possible) and bool(kept or not judged)
    limits = " ".join(_limits(search, size, is_shown))
    ways = [_way(inquiry, claim, found, left) for found, left in kept]
    sure = [len(found.answers) for found, left in kept if not left]
    if not ways and is_shown:
        heading = language.say("No certain answers would lead to the result that {claim}.", claim=aim)
    elif not ways:
        heading = language.say("No way was found to the result that {claim}.", claim=aim)
    elif not sure:
        heading = language.say("These changes could lead to the result that {claim}:", claim=aim)
    elif is_shown and sure[0] == size > 1:
        heading = language.say(
            "For the result that {claim}, {count} changes are enough, and no fewer would do:",
            claim=aim,
            count=size,
        )
    else:
        heading = language.plural(
            "For the result that {claim}, one change is enough:",
            "For the result that {claim}, {count} changes are enough:",
            sure[0],
            claim=aim,
        )
    return Suggestions(
        Step("belief", heading, ways, {"variable": claim.variable}),
        *([Step("note", limits)] if limits else []),
        changes=[way.facts["changes"] for way in ways],
        runs=search.runs,
        ran_out=search.ran_out,
        fewest=is_shown,
    )


def _could_overturn(claim: Claim, found: Found, changed: Callable[[Answers], Inquiry]) -> list[str] | None:
    """The questions that would be left and could give another result. None if the changes do not give it."""
    try:
        then = changed(found.answers)
    except AbduceError:
        return None
    name, gate = (
        claim.variable,
        then.case.model.gate_of(claim.variable) if claim.variable in then.case.model.variables else None,
    )
    if name not in then.case.model.variables:
        return None
    bounds = BeliefBounds(then.program, then.answers, (name,), (gate,) if gate else ())
    is_reached_now, doubted = is_reached(then.case, claim), [gate] if gate else []
    if name in bounds.open and not (is_reached_now and _is_settled(bounds, claim)):
        doubted.append(name)
    left = [chain[-1].method.variable.name for chain in open_questions(bounds, doubted, any_order=True)]
    return left if left or is_reached_now else None


def _is_settled(bounds: BeliefBounds, claim: Claim) -> bool:
    if isinstance(claim.condition, Is) and bounds.model.variables[claim.variable].type.has_one_state:
        return values_in_doubt(bounds, claim.variable) == set()
    return bool(bounds.prospect(claim.condition).must_hold)


def _limits(search: Search, size: float, is_shown: bool) -> Iterator[str]:
    """What the search leaves in doubt."""
    model = search.inquiry.programs.model
    language = model.language
    if search.ran_out:
        yield language.plural(
            "The budget of {count} run ran out.", "The budget of {count} runs ran out.", search.state.budget
        )
    elif not is_shown:
        yield language.say("Not every answer could be tried.")
    if not is_shown:
        yield (
            language.say("There may still be a way.")
            if size == INF
            else language.say("There may be a shorter way.")
        )
    elif search.ran_out:
        yield language.say("There may be other ways.")
    if is_shown and size > 1 and model.contexts:
        yield language.say("That is with the instances that there are now.")


def _way(inquiry: Inquiry, claim: Claim, found: Found, left: list[str]) -> Step:
    model, case = inquiry.programs.model, found.case
    turns = {name: turn for turn, name in enumerate(model.variables)}
    # A count of instances comes before the answers for them.
    names = sorted(found.answers, key=lambda name: (name.count("["), turns[declared_name(name)], name))
    answers = {name: found.answers[name] for name in names}
    phrases = PlainPhrases(case.model)
    if claim.value or not case.model.variables[claim.variable].type.is_quantity:
        degree = case.degree(claim.condition)
        gives = phrases.noted(
            phrases.condition(claim.condition), "" if left else sureness(case, claim.variable, degree)
        )
    else:
        degree, gives = case.belief(claim.variable).cf, statement_of(case, claim.variable, phrases)
    steps = [_change(inquiry, phrases, name, answer) for name, answer in answers.items()]
    language, facts = (
        phrases.language,
        {"changes": write_case(model, answers), "cf": degree, "depends_on": left},
    )
    if left:
        known = [each for each in left if each in phrases.variables]
        topics = phrases.some_of([phrases.topic(each) for each in known], _MOST_QUESTIONS)
        text = language.say("It could be that {claim}, depending on {topics}", claim=gives, topics=topics)
    else:
        text = language.plural("With this, {claim}", "With these {count}, {claim}", len(steps), claim=gives)
    return Step("for", text, steps, facts)


def _change(inquiry: Inquiry, phrases: PlainPhrases, name: str, answer: Answer | None) -> Step:
    say, before = phrases.language.say, inquiry.answers.get(name)
    if name not in phrases.variables:
        # No goal of the changed case reads its instance.
        phrases = PlainPhrases(inquiry.programs.model)
    variable = phrases.variables.get(name) or phrases.variables[declared_name(name)]
    if answer is None:
        claim = say("{topic} is unknown", topic=phrases.topic(variable.name))
    elif variable.type.values_stand_alone:
        claim = phrases.relation(
            "=", phrases.label(variable.name), variable.type.show_answer(variable, answer)
        )
    else:
        claim = phrases.answer(variable, answer)
    if before:
        was = say("the answer was {answer}", answer=variable.type.show_answer(variable, before))
    else:
        was = say("unknown so far") if name in inquiry.answers else say("not answered yet")
    return Step("answer", phrases.noted(claim, was), facts={"variable": name})

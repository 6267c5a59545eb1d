"""Explains fuzzy outputs: the inputs' memberships, each rule's strength, and how they become one number."""

import math
from collections.abc import Callable
from functools import partial

from abduce.calculi.explanations import numbers
from abduce.calculi.fuzzy.method import FuzzyRules, Mamdani, norm_of
from abduce.calculi.numbers import expression_of
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.explain.basis import Basis, ground_of
from abduce.explain.explainers import Explainer
from abduce.explain.plain import PlainPhrases
from abduce.explain.plots import terms_step, traced
from abduce.explain.premises import joined
from abduce.explain.proof import Proof
from abduce.explain.tree import Curve, Plot, Step
from abduce.maths.defuzzify import FuzzySet, aggregated
from abduce.maths.operations import FLOATS
from abduce.maths.pieces import corners_of, crossings, pieces_of
from abduce.maths.shapes import corners
from abduce.model.formulas import AtLeast, Condition, Fuzzy, leaves
from abduce.model.rules import Conclusion
from abduce.model.types.number import NUMBER
from abduce.phrasing.phrases import Phrases
from abduce.wording.degrees import show_degree
from abduce.wording.figures import show_number
from abduce.wording.language import Language
from abduce.wording.names import sentences
from abduce.wording.sums import show_term

_MOST_PIECES = 16
_SHORT = {"minimum": "min", "maximum": "max"}


def _fired(case: Case, method: FuzzyRules) -> list[RuleTrial]:
    return [trial for trial in case.trials(method) if trial.status is Status.FIRED]


def how(proof: Proof, method: FuzzyRules, value: str) -> list[Step]:
    case, fired = proof.case, _fired(proof.case, method)
    conditions = [rule.condition for rule, _ in method.clauses]
    inputs = dict.fromkeys(leaf.variable for leaf in leaves(*conditions) if isinstance(leaf, Fuzzy))
    steps = [proof.belief(name) for name in inputs]
    for name, step in zip(inputs, steps, strict=True):
        if not math.isnan(case.belief(name).value) and not any(child.plot for child in step.children):
            step.children.append(terms_step(case, name, held_only=True))
    steps += [_rule(proof, method, trial) for trial in fired]
    steps += proof.unfired(method, case.trials(method), partial(_premise, proof, method))
    belief = case.belief(method.key)
    if fired and not math.isnan(belief.value):
        steps.append(_shape(case, method) if isinstance(method, Mamdani) else _average(case, method))
        if belief.cf < 1:
            say, cf = proof.language.say, show_degree(belief.cf)
            text = say("Its cf, {cf}, is the highest strength if each μ above 0 counts as 1", cf=cf)
            if not isinstance(method, Mamdani):
                text = say("{note}, capped by the numbers in that rule's formula", note=text)
            steps.append(Step("note", text))
    return steps + proof.noticed(method)


def _premise(proof: Proof, method: FuzzyRules, condition: Condition) -> tuple[str, list[Step]]:
    """As `Proof.premise`, but with the output's own operators."""
    if not isinstance(condition, AtLeast) or not condition.parts:
        return show_degree(max(0.0, method.degree(proof.case, condition))), [_part(proof, method, condition)]
    steps = [_part(proof, method, part) for part in condition.parts]
    degrees = joined(
        [show_degree(max(0.0, method.degree(proof.case, part))) for part in condition.parts], ", "
    )
    if any(proof.case.degree(part) < 0 for part in condition.parts if not isinstance(part, AtLeast)):
        steps.append(Step("note", proof.language.say("In a fuzzy rule, a degree below 0 counts as 0.")))
    if norm := norm_of(method.variable.operators, condition):
        return f"{_SHORT.get(norm, norm)}({degrees})", steps
    return proof.ranked(condition.rank, degrees), steps


def _part(proof: Proof, method: FuzzyRules, condition: Condition) -> Step:
    if isinstance(condition, AtLeast) and condition.parts:
        degree = method.degree(proof.case, condition)
        worked, steps = _premise(proof, method, condition)
        return Step("condition", proof.junction(condition, degree, worked), steps, {"cf": degree})
    step = proof.condition(condition)
    if isinstance(condition, Fuzzy):
        # The number and its memberships stand above the rules, so only what is done to them is shown.
        is_plain = (
            not condition.hedges and not condition.negated and proof.case.belief(condition.variable).cf == 1
        )
        step.children = [child for child in step.children if child.kind == "arithmetic" and not is_plain]
    return step


def _term(phrases: Phrases, conclusion: Conclusion) -> str:
    term = phrases.term(conclusion.variable, conclusion.values[0], conclusion.hedges)
    return NUMBER.bound(phrases.language, "!=" if conclusion.negated else "=", term)


def _rule(proof: Proof, method: FuzzyRules, trial: RuleTrial) -> Step:
    then, (worked, parts), say = (
        trial.conclusion,
        _premise(proof, method, trial.rule.condition),
        proof.language.say,
    )
    what = proof.worked(then.expression) if then.expression else _term(proof.phrases, then)
    worked = worked if then.cf == 1 else f"{worked} × cf {show_degree(then.cf)}"
    text = say(
        "{conclusion}, with strength {strength}",
        conclusion=say("{rule} gives {value}", rule=proof.title(trial), value=what),
        strength=" = ".join(dict.fromkeys([show_degree(trial.contribution), worked])),
    )
    return proof.rule("for", trial, text, parts + proof.reads(then.expression))


def _weighted(pairs: list[tuple[float, float]], value: float) -> str:
    products = [f"{weight:.4g} × {show_number(number)}" for weight, number in pairs]
    weights = [f"{weight:.4g}" for weight, _ in pairs]
    return f"({joined(products, ' + ')}) / ({joined(weights, ' + ')}) = {show_number(value)}"


def _average(case: Case, method: FuzzyRules) -> Step:
    pairs = [
        (trial.contribution, case.amount(expression_of(trial.conclusion)).value)
        for trial in _fired(case, method)
    ]
    working = _weighted(pairs, case.belief(method.key).value)
    return Step("arithmetic", case.model.language.say("Weighted average = {working}", working=working))


def _shape(case: Case, method: Mamdani) -> Step:
    variable, output, value = method.variable, method.output, case.belief(method.key).value
    curve = aggregated(output, [trial.contribution for trial in case.trials(method)], FLOATS)
    sets: dict[str, FuzzySet] = {
        _term(Phrases(case.model), trial.conclusion): method.set_of(trial.conclusion)
        for trial in _fired(case, method)
    }
    low, high = output.low, output.high
    say, steps, bends = case.model.language.say, list[Step](), list[tuple[float, float]]()
    if low == high:
        return Step("arithmetic", say("The range holds only {value}", value=show_number(value)))
    curves = [Curve("", traced(curve, [each.shape for each in sets.values()], low, high), filled=True)]
    curves += [
        Curve(name, traced(each.membership(FLOATS), [each.shape], low, high)) for name, each in sets.items()
    ]
    measure, shown = (
        _in_words(variable.by, case.model.language),
        Phrases(case.model).number(value, variable.name),
    )
    join = _in_words(output.aggregation, case.model.language)
    spikes = sorted({x for each in sets.values() if (x := each.position) is not None and low <= x <= high})
    if spikes:
        # At their full heights the singletons would hide their strengths, so they only lend their names.
        places = {term: FuzzySet(shape).position for term, shape in variable.terms.items()}
        curves[1:] = [
            Curve(term, [(low, 0.0), (x, 0.0), (x, curve(x)), (x, 0.0), (high, 0.0)])
            for term, x in places.items()
            if x is not None and x in spikes
        ]
        made = say("Each singleton stands as high as the {join} of its rules' strengths.", join=join)
        if any(each.power != 1 for each in sets.values()):
            made = sentences(made, say("A hedge takes a root of that."))
        result = _weighted([(curve(x), x) for x in spikes], value) if variable.by == "centroid" else shown
    else:
        made = {
            "minimum": say("Each term is clipped at its rule's strength."),
            "product": say("Each term is scaled by its rule's strength."),
        }.get(output.implication) or say(
            "Each term is joined with its rule's strength by {norm}.", norm=output.implication
        )
        made, result = sentences(made, say("They are joined by their {join}.", join=join)), shown
        steps, bends = _by_hand(case, method, curve) if variable.by == "centroid" else (steps, bends)
    text = sentences(made, say("Their {measure} is {value}", measure=measure, value=result))
    plot = Plot(low, high, variable.unit, curves, (value, f"{measure} {shown}"), bends)
    return Step("arithmetic", text, steps, {"by": variable.by, "value": value}, plot=plot)


def _in_words(keyword: str, language: Language) -> str:
    return {
        "centroid": language.word("fuzzy", "centroid"),
        "bisector": language.word("fuzzy", "bisector"),
        "mean-of-maxima": language.word("fuzzy", "mean of maxima"),
        "smallest-of-maxima": language.word("fuzzy", "smallest of maxima"),
        "largest-of-maxima": language.word("fuzzy", "largest of maxima"),
        "maximum": language.word("fuzzy", "maximum"),
        "sum": language.word("fuzzy", "sum"),
    }.get(keyword, keyword)


def _by_hand(
    case: Case, method: Mamdani, curve: Callable[[float], float]
) -> tuple[list[Step], list[tuple[float, float]]]:
    """A centroid from its pieces, and their corners, if the outline is a few straight lines."""
    output, trials, say = method.output, case.trials(method), case.model.language.say
    terms, bends = {}, {output.low, output.high}
    for trial in _fired(case, method):
        own = method.set_of(trial.conclusion)
        if (points := corners(own.shape)) is None or own.power != 1:
            return [], []
        strength, turns = trial.contribution, {output.low, output.high, *(x for x, _ in points)}
        turns.update(crossings([own.membership(FLOATS), partial(_level, strength)], turns))
        bends.update(x for x in turns if output.low <= x <= output.high)
        alone = aggregated(output, [strength * (each is trial) for each in trials], FLOATS)
        terms[f"{_term(Phrases(case.model), trial.conclusion)}, {show_degree(strength)}"] = alone
    pieces = pieces_of(curve, [*bends, *crossings(list(terms.values()), bends)])
    area, moment = (
        math.fsum(each.area for each in pieces),
        math.fsum(each.area * each.centre for each in pieces),
    )
    value, width = case.belief(method.key).value, output.high - output.low
    if not 0 < len(pieces) <= _MOST_PIECES or abs(moment / area - value) > 1e-7 * width:
        return [], []

    def listed(points: list[tuple[float, float]]) -> str:
        return ", ".join(f"({show_number(x)}, {show_degree(y)})" for x, y in points)

    steps = [
        Step(
            "arithmetic",
            say("Corners of {term}: {points}", term=name, points=listed(corners_of(pieces_of(alone, bends)))),
        )
        for name, alone in terms.items()
    ]
    for piece in pieces:
        text = say(
            "From {start} to {end}: area {area}, centre {centre}, moment {moment}",
            start=show_number(piece.start),
            end=show_number(piece.end),
            area=show_term(piece.area),
            centre=show_term(piece.centre),
            moment=show_term(piece.area * piece.centre),
        )
        steps.append(
            Step("arithmetic", text, facts={"area": piece.area, "moment": piece.area * piece.centre})
        )
    quotient = f"{show_term(moment)} / {show_term(area)} = {show_number(value)}"
    return [*steps, Step("arithmetic", say("Moments / areas = {working}", working=quotient))], corners_of(
        pieces
    )


def _level(height: float, _: float) -> float:
    return height


def basis(case: Case, method: FuzzyRules, value: str) -> Basis:
    phrases, language = PlainPhrases(case.model), case.model.language
    trials = sorted(_fired(case, method), key=lambda trial: -trial.contribution)
    outcomes = [
        phrases.number(numbers.amount_of(case, trial), method.variable.name)
        if trial.conclusion.expression
        else _term(phrases, trial.conclusion)
        for trial in trials
    ]
    distinct, remarks = list(dict.fromkeys(outcomes)), []
    if distinct[1:] and case.is_known(method.key):
        remarks.append(
            language.say("It is a compromise between {values}.", values=language.all_of(distinct, 4))
        )
    grounds = [ground_of(case, trial, trial.contribution) for trial in trials]
    return Basis(grounds, remarks, numbers.lack(case, method))


EXPLAINER = Explainer(how=how, basis=basis)

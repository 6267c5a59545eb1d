"""`why`: the chain from a question up to its goal, one link at a time."""

from abduce.calculi.operations import DEGREE_TOLERANCE
from abduce.engine.chainer import Link
from abduce.engine.compiler import key_of
from abduce.engine.methods.base import RuleMethod, Want
from abduce.engine.preview import Preview
from abduce.explain.tree import Explanation, Step
from abduce.language.english import English, capitalised, show_degree
from abduce.language.formulas import Condition, Formula, Junction, leaves
from abduce.language.model import Kind, Variable

_PARTS_SHOWN = 12


def why(preview: Preview, chain: list[Link], level: int) -> Explanation:
    """Level 0 says what needs the answer, and each level above is one step nearer the goal."""
    english, asked = English(preview.model), chain[-1].method.variable
    # A belief that only leads to another of the same variable is no step to the reader.
    links = [
        (link, needed.method.variable)
        for link, needed in zip(chain, chain[1:], strict=False)
        if link.need.clause or link.need.reason or link.method.variable is not needed.method.variable
    ]
    steps = []
    if level == 0 and not asked.asked_first:
        steps.append(Step("note", f"No rule could settle {_topic(english, asked)}, so it is asked."))
    if level < len(links):
        steps.append(_link(preview, *links[-1 - level]))
    if level >= len(links) - 1:
        top = chain[0].method.variable
        role = "is a goal of this consultation" if top.name in preview.goals else "is needed for the advice"
        role = (
            "comes first: the goals are found for each"
            if top.role == "context" and top.name not in preview.goals
            else role
        )
        steps.append(Step("note", capitalised(f"finding out {_topic(english, top)} {role}.")))
    return Explanation(*steps)


def _topic(english: English, variable: Variable) -> str:
    label = english.label(variable.name)
    if variable.role == "context":
        return f"the number of {label}"
    return f"whether {label}" if variable.kind is Kind.YES_NO and variable.label else label


def _link(preview: Preview, link: Link, needed: Variable) -> Step:
    method, (want, clause, reason) = link
    assert want is not None
    variable, english = method.variable, English(preview.model, method.variable.instance)
    lead = (
        f"{capitalised(_topic(english, needed))} helps to find out {_topic(English(preview.model), variable)}"
    )
    facts = {"variable": variable.name, "needs": needed.name}
    if reason:
        return Step("belief", f"{lead}.", [Step("note", line) for line in reason().splitlines()], facts)
    if clause is None:
        formula = variable.formula
        if formula is not None and variable.kind is Kind.YES_NO:
            return Step(
                "belief", f"{lead}, which means:", _parts(preview, english, formula, want, "", 0.0), facts
            )  # type: ignore[arg-type]
        return Step(
            "belief", f"{lead}, which is {english.formula(formula)}." if formula else f"{lead}.", facts=facts
        )
    rule, conclusion = clause
    threshold = method.threshold if isinstance(method, RuleMethod) else 0.0
    steps = _parts(preview, english, rule.condition, want, "if ", threshold)
    if rule.unless:
        kind = "asking" if _reads(preview, rule.unless, want) else "open"
        steps.append(Step(kind, f"unless {english.condition(rule.unless)}{' ← now' * (kind == 'asking')}"))
    is_here = _reads(preview, conclusion.expression, want) and not any(
        step.kind == "asking" for step in steps
    )
    steps.append(
        Step("asking" if is_here else "for", f"then {english.conclusion(conclusion)}{' ← now' * is_here}")
    )
    steps += [Step("note", rule.because)] * bool(rule.because)
    return Step(
        "belief",
        f"{lead}, by {rule.title}:",
        steps,
        facts | {"rule": rule.name or None, "line": rule.place.line},
    )


def _reads(preview: Preview, formula: Formula | None, want: Want) -> bool:
    return any(
        key_of(preview.model, leaf) == want.key and want.value in ("", getattr(leaf, "value", ""))
        for leaf in leaves(formula)
    )


def _parts(
    preview: Preview, english: English, condition: Condition, want: Want, lead: str, threshold: float
) -> list[Step]:
    is_list = isinstance(condition, Junction) and condition.word != "at least"
    word, parts = (
        (condition.word, condition.parts)
        if isinstance(condition, Junction) and is_list
        else ("", (condition,))
    )
    steps: list[Step] = []
    is_found = False
    for part in parts:
        low, high = preview.span(part)
        text = f"{f'{word} ' if steps else lead}{english.part(part) if is_list else english.condition(part)}"
        if not is_found and high - low > DEGREE_TOLERANCE and _reads(preview, part, want):
            is_found = True
            steps.append(Step("asking", f"{text} ← now"))
        elif low > threshold + DEGREE_TOLERANCE:
            steps.append(
                Step(
                    "met", f"{text} (met: {'at least ' * (high - low > DEGREE_TOLERANCE)}{show_degree(low)})"
                )
            )
        else:
            is_dead = high <= threshold + DEGREE_TOLERANCE
            steps.append(
                Step("ignored", f"{text} (not met)") if is_dead else Step("open", f"{text} (still open)")
            )
    if len(steps) > _PARTS_SHOWN:
        shown = [step for index, step in enumerate(steps) if index < 3 or step.kind == "asking"]
        return [*shown, Step("open", f"{word} {len(steps) - len(shown):,} more")]
    return steps

"""Explains readings of Markov models. A path's probability and the sequence's are always named apart."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from abduce.calculi.markov.method import MarkovReading, Process
from abduce.engine.case import Case
from abduce.engine.results import leading
from abduce.explain.basis import Basis, Ground
from abduce.explain.chances import show_chance, show_probability
from abduce.explain.explainers import Explainer
from abduce.explain.premises import joined
from abduce.explain.proof import Proof
from abduce.explain.tree import Step
from abduce.maths.logarithms import Array
from abduce.maths.markov import HiddenMarkovModel, MarkovChain
from abduce.model.beliefs import ranked
from abduce.wording.figures import show_items, show_number
from abduce.wording.language import Language
from abduce.wording.names import capitalised
from abduce.wording.sums import show_sum, show_term

_ROWS_SHOWN, _FORECASTS_SHOWN, _STATES_WORKED = 12, 4, 5


def how(proof: Proof, method: MarkovReading, value: str) -> list[Step]:
    case, function, process = proof.case, method.reading.function, method.processes[0]
    given = proof.reads(method.reading)
    notes = [Step("note", capitalised(notice.message)) for notice in method.notices(case)]
    if method.lacking(case.state) or (function != "likelihood" and leading(case, method.key)[0] is None):
        return given + notes
    if function == "best":
        return given + _contest(case, method, value)
    if function == "state":
        return given + _state(case, method, process)
    return given + (_path(case, process) if function == "path" else _likelihood(case, process)) + notes


def _shown(case: Case, names: Sequence[str]) -> list[str]:
    return list(map(case.model.shown_name, names))


def _trellis(case: Case, process: Process) -> Trellis | None:
    """None for a chain, which has nothing to sum over, and for what is too long to follow."""
    if not isinstance(process.calculus, HiddenMarkovModel):
        return None
    items = _shown(case, case.belief(process.markov.sequence).items)
    trellis = Trellis(
        process.calculus,
        _shown(case, process.markov.states),
        process.symbols(case.state).tolist(),
        items,
        case.model.language,
    )
    return trellis if trellis.is_small else None


def _likelihood(case: Case, process: Process) -> list[Step]:
    symbols, total = process.symbols(case.state).tolist(), process.log_likelihood(case.state)
    say = case.model.language.say
    if total == -math.inf:
        return [Step("against", capitalised(process.obstacle(case.state, case.model.language)))]
    if not symbols:
        return [Step("note", say("The sequence is empty, so its probability is 1."))]
    whole, facts = (
        say("{chance} (logarithm {logarithm})", chance=show_chance(total), logarithm=show_number(total)),
        {"log_likelihood": total},
    )
    if not process.markov.emissions:
        return [
            Step(
                "arithmetic",
                say("Probability of the sequence: {chance}", chance=whole),
                _walk(case, process, symbols),
                facts,
            )
        ]
    trellis = _trellis(case, process)
    summary = Step(
        "arithmetic", say("Probability of the sequence, over all paths: {chance}", chance=whole), facts=facts
    )
    return [*(trellis.likelihood() if trellis else ()), summary]


def _walk(case: Case, process: Process, states: Sequence[int]) -> list[Step]:
    """Through these states one by one, with the probability so far."""
    markov = process.markov
    names, items = _shown(case, markov.states), _shown(case, case.belief(markov.sequence).items[:_ROWS_SHOWN])
    symbols, shown = process.symbols(case.state), states[:_ROWS_SHOWN]
    histories = (
        process.calculus.histories(shown)
        if isinstance(process.calculus, MarkovChain)
        else [(each,) for each in shown]
    )
    rows, product, language = [], 0.0, case.model.language
    for at, state in enumerate(shown):
        name, history = names[state], histories[at - 1]
        factors = {language.say("start in {state}", state=name): markov.start[state]}
        if at:
            row = markov.longer.get(history) or markov.transitions[history[-1]]
            factors = {f"{', '.join(names[each] for each in history)} → {name}": row[state]}
        if markov.emissions:
            factors[language.say("gives {item}", item=items[at])] = markov.emissions[state][symbols[at]]
        product += sum(map(math.log, factors.values()))
        parts = ", ".join(f"{words} ({show_probability(each)})" for words, each in factors.items())
        rows.append(
            Step(
                "condition",
                f"{at + 1}. {parts}: {show_chance(product)}",
                facts={"state": markov.states[state]},
            )
        )
    if rest := len(states) - len(shown):
        rows.append(
            Step("ignored", language.plural("… and {count} more step", "… and {count} more steps", rest))
        )
    return rows


def _path(case: Case, process: Process) -> list[Step]:
    markov, total = process.markov, process.log_likelihood(case.state)
    path = process.calculus.path(process.symbols(case.state))
    if not markov.emissions or path is None or not path.states:
        return _likelihood(case, process)
    names, trellis = (
        show_items(_shown(case, [markov.states[state] for state in path.states])),
        _trellis(case, process),
    )
    share, say = show_chance(min(0.0, path.log_probability - total)), case.model.language.say
    return [
        *([trellis.viterbi()] if trellis else []),
        Step(
            "arithmetic", say("Most probable path: {states}", states=names), _walk(case, process, path.states)
        ),
        Step(
            "arithmetic",
            say(
                "Probability of this path together with the sequence: {chance}",
                chance=show_chance(path.log_probability),
            ),
            facts={"path_log_probability": path.log_probability},
        ),
        _likelihood(case, process)[-1],
        Step("arithmetic", say("Probability of this path, given the sequence: {chance}", chance=share)),
    ]


def _shares(case: Case, process: Process, ahead: int) -> str:
    shares = process.calculus.state(process.symbols(case.state), ahead).tolist()
    pairs = sorted(zip(_shown(case, process.markov.states), shares, strict=True), key=lambda pair: -pair[1])
    figure = case.model.language.figure
    return joined([f"{state} {figure(show_probability(share))}" for state, share in pairs if share], ", ")


def _steps_ahead(case: Case, method: MarkovReading) -> int:
    ahead: int = round(case.amount(method.reading.steps).value)
    return ahead


def _state(case: Case, method: MarkovReading, process: Process) -> list[Step]:
    symbols, ahead, trellis = process.symbols(case.state), _steps_ahead(case, method), _trellis(case, process)
    steps = trellis.state(max(0, -ahead)) if trellis else []
    # With no sequence, both the last state and the next are the first.
    first = 0 if len(symbols) else min(1, ahead)
    is_worked = len(process.markov.states) <= _STATES_WORKED
    for later in [*range(first, min(ahead, _FORECASTS_SHOWN)), ahead]:
        steps.append(step := _at(case, process, later))
        if is_worked and first < later <= _FORECASTS_SHOWN:
            step.children = _forecast(case, process, symbols.tolist(), later)
    return steps


def _at(case: Case, process: Process, ahead: int) -> Step:
    language, shares = case.model.language, _shares(case, process, ahead)
    if not case.belief(process.markov.sequence).items and ahead <= 1:
        text = language.say("At the start: {shares}", shares=shares)
    elif ahead > 0:
        text = language.plural(
            "{count} step later: {shares}", "{count} steps later: {shares}", ahead, shares=shares
        )
    elif ahead < 0:
        text = language.plural(
            "{count} step earlier: {shares}", "{count} steps earlier: {shares}", -ahead, shares=shares
        )
    else:
        text = language.say("After the last item: {shares}", shares=shares)
    return Step("arithmetic", text)


def _contest(case: Case, method: MarkovReading, value: str) -> list[Step]:
    processes, steps = dict(zip(method.values, method.processes, strict=True)), []
    order, language = ranked(method.variable, case.belief(method.key)), case.model.language
    for place, (name, share) in enumerate(order):
        if place < _ROWS_SHOWN or name == value:
            step = _entry(case, processes[name], share)
            step.children = _likelihood(case, processes[name]) if name == (value or order[0][0]) else []
            steps.append(step)
    if rest := len(order) - len(steps):
        steps.append(
            Step("ignored", language.plural("… and {count} more model", "… and {count} more models", rest))
        )
    return [*steps, Step("note", language.say("Each probability is that model's share of all the products."))]


def _entry(case: Case, process: Process, share: float) -> Step:
    prior, likelihood = process.markov.prior, process.log_likelihood(case.state)
    product = show_chance(likelihood + math.log(prior)) if prior else "0"
    text = case.model.language.say(
        "{model}: {chance}, from prior {prior} × likelihood {likelihood} = {product}",
        model=case.model.shown_name(process.name),
        chance=show_probability(share),
        prior=show_number(prior),
        likelihood=show_chance(likelihood),
        product=product,
    )
    return Step("condition", text, facts={"value": process.name, "cf": share}, bar=share)


def basis(case: Case, method: MarkovReading, value: str) -> Basis:
    grounds = [Ground(1.0, keys=method.reads)]
    if notice := next(iter(method.notices(case)), None):
        return Basis(grounds, lack=notice.message, is_calculated=True)
    if leading(case, method.key)[0] is None:
        return Basis(grounds, is_calculated=True)
    if not value:
        return Basis(grounds, [_remark(case, method)], is_calculated=True)
    # The whole sequence is one finding.
    prior, now = _prior(case, method, value), case.belief(method.key).pro[method.values.index(value)]
    weight = 0.0 if math.isclose(prior, now) else math.copysign(1.0, now - prior)
    remarks = [] if method.reading.function == "best" else [_remark(case, method)]
    return Basis(
        [Ground(weight, keys=[each.variable for each in method.reading.sequences])], remarks, prior=prior
    )


def _prior(case: Case, method: MarkovReading, value: str) -> float:
    """Of a model, or of a state at the same point of a sequence of which nothing is seen."""
    at, process = method.values.index(value), method.processes[0]
    if method.reading.function == "best":
        priors = [each.markov.prior for each in method.processes]
        return priors[at] / sum(priors)
    symbols = process.symbols(case.state)
    steps = int(min(len(symbols) + _steps_ahead(case, method), process.calculus.farthest))
    return float(process.calculus.state(symbols[:0], steps)[at])


def _remark(case: Case, method: MarkovReading) -> str:
    """What kind of calculation it was."""
    language, ahead = case.model.language, _steps_ahead(case, method)
    match method.reading.function:
        case "path":
            return language.say("Of all that could lie behind this sequence, that fits it best.")
        case "state" if ahead > 0:
            return language.plural(
                "It is a forecast for {count} step after the last item, from what usually follows.",
                "It is a forecast for {count} steps after the last item, from what usually follows.",
                ahead,
            )
        case "state" if ahead < 0:
            return language.plural(
                "It looks back {count} step from the last item, so what came afterwards counts too.",
                "It looks back {count} steps from the last item, so what came afterwards counts too.",
                -ahead,
            )
        case "state":
            return language.say("It is how things stand at the last item, in view of all before it.")
    return language.say("It measures how probable exactly this sequence is, so it falls as a sequence grows.")


def why_not(case: Case, method: MarkovReading, value: str, negated: bool) -> list[Step]:
    if not value or leading(case, method.key)[0] is None or method.reading.function != "state":
        return []
    return [_at(case, method.processes[0], _steps_ahead(case, method))]


EXPLAINER = Explainer(how=how, basis=basis, why_not=why_not)


# Nobody would follow more than this.
_MOST_ITEMS, _MOST_PRODUCTS = 12, 300


def _forecast(case: Case, process: Process, symbols: list[int], ahead: int) -> list[Step]:
    """The last step to a forecast: from each way that things could stand before it, by its row."""
    model, markov = process.calculus, process.markov
    if markov.longer and isinstance(model, MarkovChain):
        order = max(map(len, markov.longer))
        memories = (
            {tuple(symbols[-order:]): 1.0}
            if symbols
            else {(at,): each for at, each in enumerate(markov.start)}
        )

        def row_after(memory: tuple[int, ...]) -> Sequence[float]:
            return markov.longer.get(model.histories(memory)[-1]) or markov.transitions[memory[-1]]

        for _ in range(ahead - 1 - (not symbols)):
            later: dict[tuple[int, ...], float] = defaultdict(float)
            for memory, share in memories.items():
                for state, step in enumerate(row_after(memory)):
                    later[(*memory, state)[-order:]] += share * step
            memories = later
        ways = [(share, row_after(memory)) for memory, share in memories.items()]
    else:
        ways = list(zip(model.state(symbols, ahead - 1).tolist(), markov.transitions, strict=True))
    return [
        Step("arithmetic", f"{state}: {show_sum([[share, row[at]] for share, row in ways if share])}")
        for at, state in enumerate(_shown(case, markov.states))
    ]


class Trellis:
    """The forward, backward and Viterbi recursions, step by step in the model's own numbers."""

    def __init__(
        self,
        model: HiddenMarkovModel,
        states: Sequence[str],
        symbols: Sequence[int],
        items: Sequence[str],
        language: Language,
    ) -> None:
        self.model, self.states, self.symbols, self.items = model, states, symbols, items
        self.say = language.say

    @property
    def is_small(self) -> bool:
        size = len(self.symbols)
        is_short = 0 < size <= _MOST_ITEMS and size * len(self.states) ** 2 <= _MOST_PRODUCTS
        return is_short and math.exp(self.model.log_likelihood(self.symbols)) > 1e-300

    def likelihood(self) -> list[Step]:
        forward, last = self._forward(len(self.symbols))
        return [
            forward,
            Step(
                "arithmetic", self.say("Add up the last: {working}", working=show_sum(last[:, None].tolist()))
            ),
        ]

    def viterbi(self) -> Step:
        heading = self.say("Viterbi: the probability of the best path to each state, with the items so far")
        return Step("arithmetic", heading, self._columns(len(self.symbols), np.maximum)[0])

    def state(self, back: int) -> list[Step]:
        """The state so many steps before the last."""
        end = len(self.symbols) - back
        forward, shares = self._forward(end)
        steps = [forward]
        if back:
            backward, following = self._backward(end)
            products = np.stack([shares, following], 1).tolist()
            rows = self._rows([show_sum([pair]) for pair in products])
            steps += [
                backward,
                Step(
                    "arithmetic", self.say("Multiply forward × backward at item {number}", number=end), rows
                ),
            ]
            shares = shares * following
        total = show_term(shares.sum())
        rows = self._rows(
            [f"{show_term(each)} / {total} = {show_term(each / shares.sum())}" for each in shares]
        )
        return [
            *steps,
            Step(
                "arithmetic",
                self.say("Normalise: {working}", working=show_sum(shares[:, None].tolist())),
                rows,
            ),
        ]

    def _forward(self, end: int) -> tuple[Step, Array]:
        columns, last = self._columns(end, np.logaddexp)
        return Step(
            "arithmetic", self.say("Forward: the probability of each state, with the items so far"), columns
        ), last

    def _columns(self, end: int, plus: np.ufunc) -> tuple[list[Step], Array]:
        model, columns, before = self.model, [], self.model.start
        for at, shares in enumerate(map(np.exp, model.forward_sums(self.symbols[:end], plus))):
            formulas = []
            for state, share in enumerate(shares):
                arriving = show_term(model.start[state])
                if at:
                    pairs = zip(before, model.transitions[:, state], strict=True)
                    ways = [f"{show_term(so_far)} × {show_term(step)}" for so_far, step in pairs]
                    arriving = f"max({', '.join(ways)})" if plus is np.maximum else f"({' + '.join(ways)})"
                emission = show_term(model.emissions[state, self.symbols[at]])
                formulas.append(f"{arriving} × {emission} = {show_term(share)}")
            columns.append(self._column(at, formulas))
            before = shares
        return columns, before

    def _backward(self, end: int) -> tuple[Step, Array]:
        model, columns, after = self.model, [], np.ones(len(self.states))
        for at in reversed(range(end, len(self.symbols))):
            emissions = model.emissions[:, self.symbols[at]]
            sums = [show_sum(np.stack([row, emissions, after], 1).tolist()) for row in model.transitions]
            columns.append(self._column(at - 1, sums))
            after = np.exp(model.backward(self.symbols[at:]))
        return Step(
            "arithmetic", self.say("Backward: the probability of the later items, from each state"), columns
        ), after

    def _column(self, at: int, formulas: Sequence[str]) -> Step:
        return Step("arithmetic", f"{at + 1}. {self.items[at]}", self._rows(formulas))

    def _rows(self, formulas: Sequence[str]) -> list[Step]:
        return [
            Step("arithmetic", f"{state}: {each}") for state, each in zip(self.states, formulas, strict=True)
        ]

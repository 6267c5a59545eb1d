"""An explanation as nested folds of HTML."""

from collections.abc import Iterator
from itertools import zip_longest

from abduce.explain.tree import Explanation, Line, Step
from abduce.views.html.markup import bar, goal_anchor, text
from abduce.views.html.svg import svg
from abduce.wording.language import Language

# A proof starts unfolded down to each goal's rules, and all the way if it has at most this many lines.
_SHORT_PROOF = 40


def proof_html(explanation: Explanation, language: Language, id_prefix: str = "") -> str:
    """A step that is shown elsewhere links to there. Each proof on a page needs its own `id_prefix`."""
    if explanation.is_prose:
        return "".join(map(_paragraph, explanation.lines()))
    return "".join(_folds(explanation, language, text(id_prefix)))


def _paragraph(line: Line) -> str:
    classes = "prose verdict" if line.step.children and not line.lasts else "prose"
    return f'<p class="{classes} words">{text(line.text)}</p>\n'


def _folds(explanation: Explanation, language: Language, id_prefix: str) -> Iterator[str]:
    lines = list(explanation.lines())
    anchors = {root: id_prefix + goal_anchor(index) for index, root in enumerate(explanation.roots)}
    for line in lines:
        if line.is_repeat:
            anchors.setdefault(line.step, f"{id_prefix}step-{len(anchors)}")
    unplaced = dict(anchors)
    for line, following in zip_longest(lines, lines[1:]):
        step, depth, next_depth = line.step, len(line.lasts), len(following.lasts) if following else 0
        anchor = f' id="{unplaced.pop(step)}"' if step in unplaced and not line.is_repeat else ""
        words = f'<span class="{step.kind} words"{anchor}>{_words(line, anchors, language)}</span>'
        figure = f"<figure>{svg(step.plot, language)}</figure>" if step.plot and not line.is_repeat else ""
        if next_depth > depth:
            is_open = (depth < 2 and step.kind == "belief" and not line.section) or len(lines) <= _SHORT_PROOF
            yield f"<details{' open' if is_open else ''}><summary>{words}</summary>{figure}\n"
        else:
            yield f'<div class="step">{words}{figure}</div>{"</details>" * (depth - next_depth)}\n'


def _words(line: Line, anchors: dict[Step, str], language: Language) -> str:
    step = line.step
    drawn = "" if step.bar is None else f"{bar(step.bar)} "
    if not line.is_repeat:
        return drawn + text(line.text)
    if line.section:
        where = language.word("link", "see [{section}]", section=line.section)
    else:
        where = language.word("link", "shown above")
    return f'{drawn}{text(step.text)} <a href="#{anchors[step]}">{text(where)}</a>'

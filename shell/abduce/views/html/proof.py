"""An explanation as nested folds of HTML."""

from collections.abc import Iterator
from itertools import zip_longest

from abduce.explain.account import Account
from abduce.explain.tree import MAX_DEPTH, Explanation, Line, Step
from abduce.views.html.markup import bar, goal_anchor, text
from abduce.views.html.svg import svg
from abduce.wording.language import Language

# A proof starts unfolded down to each goal's rules, and all the way if it has at most this many lines.
_SHORT_PROOF = 40


def proof_html(explanation: Explanation, language: Language, id_prefix: str = "") -> str:
    """A step that is shown elsewhere links to there. Each proof on a page needs its own `id_prefix`."""
    if isinstance(explanation, Account):
        opened = explanation.opened(MAX_DEPTH)
        return "".join(
            f'<p class="verdict words">{text(root.text)}</p>\n{_listed(list(opened.lines_under(root)))}'
            for root in explanation.roots
        )
    return "".join(_folds(explanation, language, text(id_prefix)))


def account_html(account: Account | None) -> str:
    """What stands under a result."""
    return _listed(list(account.lines_under(account.roots[0]))) if account else ""


def _listed(lines: list[Line]) -> str:
    """Each item that opens is a fold."""
    parts = []
    for line, following in zip_longest(lines, lines[1:]):
        depth, next_depth = len(line.lasts), len(following.lasts) if following else 0
        words, kind = text(line.step.text), f"account-{line.step.kind}{' item' * bool(line.bullet)} words"
        if next_depth > depth:
            parts.append(f'<details><summary class="{kind}">{words}</summary>\n')
        else:
            parts.append(f'<p class="{kind}">{words}</p>{"</details>" * (depth - next_depth)}\n')
    return f'<div class="account">{"".join(parts)}</div>\n' if parts else ""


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
        words = f'<span class="{step.kind} words"{anchor}>{_words(line, anchors)}</span>'
        figure = f"<figure>{svg(step.plot, language)}</figure>" if step.plot and not line.is_repeat else ""
        if next_depth > depth:
            is_open = (depth < 2 and step.kind == "belief" and not line.section) or len(lines) <= _SHORT_PROOF
            yield f"<details{' open' if is_open else ''}><summary>{words}</summary>{figure}\n"
        else:
            yield f'<div class="step">{words}{figure}</div>{"</details>" * (depth - next_depth)}\n'


def _words(line: Line, anchors: dict[Step, str]) -> str:
    step = line.step
    drawn = "" if step.bar is None else f"{bar(step.bar)} "
    if not line.is_repeat:
        return drawn + text(line.text)
    return f'{drawn}{text(step.text)} <a href="#{anchors[step]}">{text(line.remark)}</a>'

"""The instances of a context that is `named by` a text: a list of names, as an answer and as it changes."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from abduce.errors import AnswerError
from abduce.model.domains import Answer, Answers, Domain
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.reading import AnswerReader, Unreadable, shown, split_list
from abduce.model.types.text import TEXT, comparable

# In the path of a removed instance, its name stands in place of its number: `child["Bob"].age`.
_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_REMOVED = re.compile(rf"\[{_QUOTED}\]\.")


def read_names(domain: Domain, raw: object, reader: AnswerReader) -> Answer | None:
    """None if it is a count, or unknown."""
    if isinstance(raw, str):
        if reader.means_none(raw):
            raw = []
        elif not raw.strip().startswith('"') and _is_a_count(raw.strip(), reader):
            return None
        else:
            raw = _split(raw, reader)
    if not (isinstance(raw, list | tuple) and all(isinstance(each, str) for each in raw)):
        return None
    say, number = domain.language.say, domain.language.number
    if len(raw) < domain.low:
        message = domain.language.plural(
            "Give at least one name.", "Give at least {count} names.", int(domain.low)
        )
        raise Unreadable(message, is_complete=True)
    if len(raw) > domain.high:
        raise Unreadable(
            say("That is too many names. The limit is {limit}.", limit=number(domain.high)), is_complete=True
        )
    names = [TEXT.read(domain, each, reader) for each in raw]
    if not all(names):
        raise Unreadable(say("Each needs a name. Any word will do to tell them apart."), is_complete=True)
    return Answer(number=float(len(raw)), items=tuple(one_line(each.items[0]) for each in names if each))


def _is_a_count(typed: str, reader: AnswerReader) -> bool:
    """`12 High Street` is a name, but `2.5` and `-1` are counts that will not do."""
    is_figure = not any(map(str.isalpha, typed)) and not re.search(r"[,;]\s", typed)
    return is_figure or TEXT.means_unknown(typed, reader) or comparable(typed) in reader.everyday.numbers


def _split(typed: str, reader: AnswerReader) -> list[str]:
    joint = "|".join(map(re.escape, [*reader.everyday.ands, "&"]))
    listed = re.sub(rf'(?i)("[^"]*")|\s(?:{joint})(?=\s)|\n', lambda found: found[1] or ",", typed)
    return [each[1:-1] if re.fullmatch('".+"', each) else each for each in split_list(listed) if each]


def one_line(name: str) -> str:
    return " ".join(name.split())


def unpacked(model: Model, answers: Answers) -> Answers:
    """Each list as its count and its names."""
    if not any(is_list(answer) for answer in (answers.values() if model.namers else ())):
        return answers
    flat: dict[str, Answer | None] = {}
    for path, answer in answers.items():
        flat[path] = answer
        if answer and is_list(answer):
            flat[path] = answer._replace(items=())
            for index, name in enumerate(answer.items, 1):
                flat[named := name_path(model, path, index)] = answer._replace(number=None, items=(name,))
                if (other := answers.get(named)) and _key(other.items[0]) != _key(name):
                    message = model.language.say("{name} is answered twice, in different ways", name=named)
                    raise AnswerError(message, named)
    return flat


def is_list(answer: Answer | None) -> bool:
    return bool(answer and answer.items and answer.number)


def lists_in(model: Model, answers: Answers) -> dict[str, Answer]:
    """Those that say which instances there are: a list of names, or none at all."""
    return {
        path: answer
        for path, answer in (answers.items() if model.namers else ())
        if answer and (is_list(answer) or (answer.number == 0 and declared_name(path) in model.namers))
    }


def name_path(model: Model, count: str, index: int) -> str:
    return f"{count}[{index}].{model.namers[declared_name(count)]}"


def list_of(model: Model, path: str) -> str:
    """The count of the instances, if this is the name of one. Otherwise nothing."""
    variable = model.variables[declared_name(path)]
    return path.rpartition("[")[0] if model.namers.get(variable.context) == variable.name else ""


def packed(model: Model, answers: Answers, count: str) -> Answer | None:
    """A count's answer as a list, if all its names are known."""
    answer = answers[count]
    if not (answer and answer.number and declared_name(count) in model.namers):
        return answer
    names = [answers.get(name_path(model, count, index)) for index in range(1, round(answer.number) + 1)]
    return answer._replace(items=tuple(each.items[0] for each in names if each)) if all(names) else answer


def folded(model: Model, answers: Answers) -> Answers:
    """As a person thinks of them: a list whose names are all known is one answer."""
    if not model.namers:
        return answers
    whole = {path: packed(model, answers, path) for path in answers}
    return {path: answer for path, answer in whole.items() if not is_list(whole.get(list_of(model, path)))}


def lists_of_names(model: Model, answers: Answers) -> dict[str, Answer]:
    """Whether they were given whole, or as a count and then each name."""
    return lists_in(model, folded(model, answers))


def names_of_instances(model: Model, answers: Answers) -> dict[str, str]:
    """By their paths, in an instantiated model. Nothing stops a run from having two that are the same."""
    names, seen = {}, Counter[tuple[str, str]]()
    for path, instance in model.namers_of_instances.items():
        if answer := answers.get(path):
            name = one_line(answer.items[0])
            seen[key := (instance.rpartition("[")[0], comparable(name))] += 1
            names[instance] = name if seen[key] == 1 else f"{name} ({seen[key]})"
    return names


def refuse_same_names(model: Model, changes: Answers, counting: Answers) -> None:
    """A consultation calls instances by their names, and so must be able to tell them apart."""
    for path, answer in changes.items() if model.namers else ():
        names = answer.items if answer and is_list(answer) else ()
        if answer and (count := list_of(model, path)):
            beside = {**counting, **unpacked(model, changes)}
            others = (
                each for other, each in beside.items() if other != path and list_of(model, other) == count
            )
            names = (*{_key(each.items[0]) for each in others if each}, answer.items[0])
        if repeat := _first_repeat(names):
            message = model.language.say(
                "{name} is in the list twice. Add something to tell them apart.", name=shown(repeat)
            )
            raise Unreadable(message, is_complete=True, name=path)


def _key(name: str) -> str:
    return comparable(one_line(name))


def _first_repeat(names: Iterable[str]) -> str:
    seen = set[str]()
    for name in names:
        if _key(name) in seen:
            return name
        seen.add(_key(name))
    return ""


def renamings(listed: Sequence[str], edits: Iterable[tuple[str, str]]) -> Iterator[tuple[int, str]]:
    """The number and the new name of each instance whose name was edited, and has not merely moved."""
    edits = list(edits)
    before, after = set(map(_key, listed)), {_key(new) for _, new in edits}
    for old, new in edits:
        if old in listed and _key(new) and _key(new) not in before and _key(old) not in after:
            yield listed.index(old) + 1, new


def is_removed(path: str) -> bool:
    return '["' in path


def as_if_present(path: str) -> str:
    """The path of a removed instance's answer, with 1 for its name."""
    return _REMOVED.sub("[1].", path)


def returning(model: Model, removed: Answers, path: str, answer: Answer | None) -> dict[str, str]:
    """If this names an instance as one that was removed: the new path of each answer that it had."""
    if not (removed and answer and (count := list_of(model, path))):
        return {}
    step, instance = (
        re.compile(rf"{re.escape(count)}\[({_QUOTED})\]\."),
        path.removesuffix(declared_name(path)),
    )
    return {
        old: instance + old[found.end() :]
        for old in removed
        if (found := step.match(old)) and _key(json.loads(found[1])) == _key(answer.items[0])
    }


def renumbering(model: Model, said: Answers, count: str, names: Sequence[str]) -> Callable[[str], str | None]:
    """Where each path goes when a list changes to these names. None is for what a newer answer replaces.

    An instance goes by its name. One that has no name keeps its place, if no named one takes that.
    """
    step = re.compile(rf"{re.escape(count)}\[(\d+|{_QUOTED})\]\.")
    known: dict[str, str] = {}
    for label in dict.fromkeys(found[1] for path in said if (found := step.match(path))):
        named = said.get(name_path(model, count, int(label))) if label.isdigit() else None
        known[label] = named.items[0] if named else "" if label.isdigit() else json.loads(label)
    free = {_key(name): str(index) for index, name in enumerate(names, 1)}
    moves: dict[str, str | None] = {}
    # Those that are present come first, so that they are preferred to removed ones of the same name.
    labels = sorted(known, key=lambda label: int(label) if label.isdigit() else float("inf"))
    for label in labels:
        if known[label] and _key(known[label]) in free:
            moves[label] = free.pop(_key(known[label]))
    vacant, aside = set(free.values()), set[str]()
    for label in (each for each in labels if each not in moves):
        name = known[label]
        if not name and (label in vacant or int(label) > len(names)):
            moves[label] = label
        else:
            moves[label] = (
                None if _key(name or label) in aside else json.dumps(name or label, ensure_ascii=False)
            )
            aside.add(_key(name or label))

    def renumbered(path: str) -> str | None:
        if not (found := step.match(path)):
            return path
        return (label := moves[found[1]]) and f"{count}[{label}].{path[found.end() :]}"

    return renumbered

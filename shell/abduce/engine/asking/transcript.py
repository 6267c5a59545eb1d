"""All that a person has said. Every move of a consultation only makes a new transcript."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from abduce.engine.inquiry import ProgramCache
from abduce.model.domains import Answer, Answers
from abduce.model.instances import amended, counts_behind, declared_name
from abduce.model.lists import is_removed, lists_in, packed, renumbering, returning, unpacked


class Transcript(NamedTuple):
    """All that a person has said, and what they are consulting about."""

    programs: ProgramCache
    goals: tuple[str, ...]
    quick: bool
    # Given unasked. These always count.
    volunteered: Answers
    # Each counts only if its question is asked. The others are set aside.
    replies: Answers
    # The replies that `back` has passed, which wait to be kept.
    reopened: frozenset[str] = frozenset()
    # What was said of instances that have left a list. Their paths have names in place of numbers.
    removed: Answers = {}  # noqa: RUF012 - it is never changed in place.

    @property
    def said(self) -> Answers:
        """Whether or not it counts."""
        return {**self.replies, **self.volunteered}

    def reply_to(self, name: str) -> Answer | None:
        """As it was given: a list has its names."""
        return (
            packed(self.programs.model, self.said, name) if self.programs.model.namers else self.replies[name]
        )

    def relisted(self, changes: Answers) -> "Transcript":
        """Before some changes are made: the instances of each list among them, moved to their new places."""
        now, model = self, self.programs.model
        if model.documents and any(declared_name(path) in model.contexts for path in changes):
            # One instance's document must not become another's.
            kept = [
                each for each in self.goals if "[" not in each or declared_name(each) not in model.documents
            ]
            now = now._replace(goals=tuple(kept) or self.goals)
        # The paths of inner lists are those from before the outer ones change.
        for count, answer in sorted(lists_in(model, changes).items(), reverse=True):
            now = now._renumbered(count, answer.items)
        return now

    def _renumbered(self, count: str, names: tuple[str, ...]) -> "Transcript":
        model = self.programs.model
        renumbered = renumbering(model, {**self.removed, **self.said}, count, names)
        volunteered, others = (
            {path: each for old, each in answers.items() if (path := renumbered(old))}
            for answers in (self.volunteered, {**self.removed, **self.replies})
        )
        # The list has the spelling of each name, and whether that is a reply.
        listed = unpacked(model, {count: Answer(number=len(names), items=names)}).keys() - {count}
        return self._replace(
            volunteered={
                path: each for path, each in volunteered.items() if not (is_removed(path) or path in listed)
            },
            replies={path: each for path, each in others.items() if not (is_removed(path) or path in listed)},
            removed={path: each for path, each in (others | volunteered).items() if is_removed(path)},
            reopened=frozenset(filter(None, map(renumbered, self.reopened))),
        )

    def listed_as_in(self, other: "Transcript", counts: Iterable[str]) -> "Transcript":
        """With its instances numbered as they are in another, so that their paths can be compared."""
        model, said = self.programs.model, other.said
        lists = {each: packed(model, said, each) for each in counts if each in said and model.namers}
        now = self.relisted(lists)
        names = {path: each for path, each in unpacked(model, lists).items() if path not in lists}
        return now._replace(replies={**now.replies, **names})

    def with_reply(self, name: str, answer: Answer | None) -> "Transcript":
        """To answer a reopened question keeps all that followed it."""
        now = self.relisted({name: answer})
        if moves := returning(self.programs.model, now.removed, name, answer):
            now = now._replace(
                replies={**{new: now.removed[old] for old, new in moves.items()}, **now.replies},
                removed={path: each for path, each in now.removed.items() if path not in moves},
            )
        volunteered = now.volunteered
        if name in volunteered:
            volunteered = {path: each for path, each in volunteered.items() if path != name}
        return now._replace(
            volunteered=volunteered,
            replies={**now.replies, **unpacked(self.programs.model, {name: answer})},
            reopened=frozenset() if name in now.reopened else now.reopened,
        )

    def changed(self, changes: Answers, counting: Answers) -> "Transcript":
        """A change to a reply is a reply, and any other is volunteered. `counting` counts at present."""
        model, now = self.programs.model, self.relisted(changes)
        replied = unpacked(model, {name: answer for name, answer in changes.items() if name in now.replies})
        return now._with(unpacked(model, changes), replied, counting)

    def _with(self, changes: Answers, replied: Answers, counting: Answers) -> "Transcript":
        replied = {name: changes[name] for name in replied}
        unasked = {name: answer for name, answer in changes.items() if name not in replied}
        replies = {**self.replies, **replied}
        # An answer for an instance would otherwise imply a count, in place of the one that was given.
        counts = [
            each for each in counts_behind(unasked) if each in replies and each in {*counting, *replied}
        ]
        given = {**{name: replies.pop(name) for name in counts}, **self.volunteered}
        volunteered = amended(given, unasked.items())
        past_a_count = {name: each for name, each in (given | unasked).items() if name not in volunteered}
        reopened = self.reopened if self.reopened.isdisjoint(changes) else frozenset()
        return self._replace(volunteered=volunteered, replies=replies | past_a_count, reopened=reopened)

    def undone(self, changed: Collection[str], before: "Transcript") -> "Transcript":
        """As it was before a change. The replies that have been given since are kept."""
        now = self.listed_as_in(before, changed)
        since = {
            name: each
            for name, each in now.replies.items()
            if not (name in changed or name in before.replies or name in before.volunteered)
        }
        reopened = before.reopened | now.reopened.intersection(since)
        return before._replace(replies={**before.replies, **since}, reopened=reopened, removed=now.removed)

    def as_replies(self, names: Iterable[str], counting: Answers) -> "Transcript":
        """With these volunteered answers made replies. The counts that they implied still stand."""
        moved = {name: self.volunteered[name] for name in names}
        implied = {name: counting[name] for name in counts_behind(moved) if name in counting}
        kept = {name: each for name, each in {**implied, **self.volunteered}.items() if name not in moved}
        replies = {name: each for name, each in self.replies.items() if name not in kept}
        return self._replace(volunteered=kept, replies=replies | moved)

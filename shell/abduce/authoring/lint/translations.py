"""What is wrong with the translations beside a file, and how much they lack."""

import os
from collections.abc import Iterator

from abduce.authoring.lint.finding import Finding
from abduce.errors import AbduceError, LoadError, Problem
from abduce.model.model import Model
from abduce.translation.finding import translations_of
from abduce.wording.language import Language


def check_translations(model: Model) -> Iterator[Finding]:
    model = model.original or model
    for tag, name in translations_of(model.place.source).items():
        try:
            yield from _lacks(model, tag, name)
        except LoadError as error:
            yield from (Finding(problem, "translation") for problem in error.problems)
        except AbduceError as error:
            yield Finding(Problem(name, 1, 1, 0, "", str(error)), "translation")


def _lacks(model: Model, tag: str, name: str) -> Iterator[Finding]:
    from abduce.translation.po_files import problem_at
    from abduce.translation.translating import translate

    root = model.place.source
    translation = translate(model, Language(tag), source := root.disk.source(name))
    if translation.untranslated or translation.english:
        command = f"abduce translate {os.path.basename(root.name)} {tag}"
        fix = f"They are shown in the original. `{command}` adds any that the file lacks."
        message = translation.progress.removesuffix(".").lower()
        yield Finding(problem_at(source, translation.first_gap, message, fix), "untranslated")

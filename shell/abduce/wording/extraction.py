"""Keeps the catalogues in step with the source: `python -m abduce.wording.extraction [TAG…]`.

It starts a catalogue for each TAG, brings all of them up to date, and lists what is left to translate.
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from abduce.wording.catalogues import LOCALES, arguments_fit, forms_of, is_translated, read_catalogue

SOURCE = Path(__file__).parent.parent
# For each call that takes a message: whether a context comes first, and how many forms follow.
_CALLS = {"say": (0, 1), "Message": (0, 1), "plural": (0, 2), "word": (1, 1), "spellings": (1, 1)}


def messages_in(folder: Path) -> Catalog:
    """Babel's own extractor loses calls that are nested in others or in f-strings, so this reads the tree."""
    template = Catalog()
    # The importers speak to authors, and their scanners have a `word` of their own.
    for path in sorted(set(folder.rglob("*.py")) - set(folder.rglob("importers/*.py"))):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if not isinstance(call, ast.Call):
                continue
            name = call.func.attr if isinstance(call.func, ast.Attribute) else ast.unparse(call.func)
            contexts, forms = _CALLS.get(name, (0, 0))
            texts = [
                str(each.value) for each in call.args[: contexts + forms] if isinstance(each, ast.Constant)
            ]
            if forms and len(texts) == contexts + forms:
                template.add(
                    texts[-1] if forms == 1 else tuple(texts),
                    locations=[(path.relative_to(folder).as_posix(), call.lineno)],
                    context=texts[0] if contexts else None,
                    auto_comments=["Words to type, parted by commas."] if name == "spellings" else [],
                )
    return template


def faults_of(catalogue: Catalog, template: Catalog) -> Iterator[str]:
    """Each message that is not translated, or whose translation has other arguments."""
    for message in template:
        if english := forms_of(message.id)[0]:
            translated = catalogue.get(english, message.context)
            if not (translated and is_translated(translated)):
                yield f"not translated: {english}"
            elif not arguments_fit(translated):
                yield f"other arguments: {english}"


def update(path: Path, template: Catalog) -> Catalog:
    fresh = Catalog(path.stem.replace("-", "_"), project="abduce", header_comment="", fuzzy=False)
    catalogue = read_catalogue(path) if path.exists() else fresh
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalogue, width=110, sort_by_file=True, ignore_obsolete=True, include_lineno=False)
    return catalogue


def main(tags: list[str]) -> None:
    template = messages_in(SOURCE)
    for path in sorted({*LOCALES.glob("*.po"), *(LOCALES / f"{tag}.po" for tag in tags)}):
        for fault in faults_of(update(path, template), template):
            print(f"{path.name}: {fault}")


if __name__ == "__main__":
    main(sys.argv[1:])

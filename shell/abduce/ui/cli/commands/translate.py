import os
import sys

import click

from abduce.api.files import locate, write_text
from abduce.api.rule_base import programs_for
from abduce.errors import AbduceError
from abduce.model.source import Source
from abduce.translation.finding import language_named, name_for
from abduce.ui.terminal.screen import Screen


@click.command("translate")
@click.argument("kb_name", metavar="KB")
@click.argument("tag")
def command(kb_name: str, tag: str) -> None:
    """Write a knowledge base's texts for a translator, or bring them up to date.

    TAG is a language, such as fr or pt-BR. The file goes beside the rules, as NAME.TAG.po.
    """
    from abduce.translation.translating import translate
    from abduce.translation.updating import updated

    language, path = language_named(tag), locate(kb_name)
    if not os.path.exists(kb_name):
        raise AbduceError(f"{kb_name} is bundled with abduce. Copy {path} to a folder of your own first.")
    model = programs_for(Source.read(path)).model
    model = model.original or model
    if language.has_catalogue and language.tag == model.language.tag:
        raise AbduceError(f"{kb_name} is written in `{language.tag}`, so there is nothing to translate")
    name = name_for(model.place.source, language)
    before = Source.read(name) if os.path.lexists(name) else None
    text = updated(model, language, before)
    screen = Screen(sys.stderr)
    if before and before.text == text:
        screen.line(f"{name} is up to date.")
    else:
        write_text(name, text, overwrite=bool(before))
        screen.line(f"{'Updated' if before else 'Wrote'} {name}.")
    screen.line(translate(model, language, Source.of(text, name)).progress)

import os
import sys
from importlib import import_module
from pathlib import PurePath

import click

from abduce.api.files import write_text
from abduce.api.knowledge_base import loads
from abduce.authoring.importers import NOTE
from abduce.errors import AbduceError
from abduce.model.source import MAX_CHARACTERS, Source
from abduce.ui.terminal.screen import Screen
from abduce.wording.names import counted, listing

_SUFFIXES = (".bif", ".dmn", ".fcl", ".fis")


@click.command("import")
@click.argument("file")
@click.option("-o", "--output", metavar="KB", help="Write to this file, and not to the screen.")
@click.option("--force", is_flag=True, help="Replace KB if it exists.")
@click.option("--encoding", metavar="NAME", default="utf-8", help="FILE's encoding, if it is not UTF-8.")
def command(file: str, output: str | None, force: bool, encoding: str) -> None:
    """Turn another tool's file into a knowledge base.

    FILE is a belief network (.bif), a DMN decision model (.dmn), a MATLAB or Octave fuzzy system
    (.fis), or a file in the Fuzzy Control Language (.fcl).
    """
    from abduce.authoring.formatter import format_text

    suffix = PurePath(file).suffix.lower()
    if suffix not in _SUFFIXES:
        raise AbduceError(f"cannot tell what {file} holds: its name must end in {listing(_SUFFIXES)}")
    if output and not force and os.path.isfile(output):
        raise AbduceError(f"{output} exists already: add --force to replace it")
    text = format_text(import_module(f"abduce.authoring.importers{suffix}").to_kb(_read(file, encoding)))
    model = loads(text, f"{file} (as imported)").model
    errors = Screen(sys.stderr)
    if output:
        write_text(output, text, overwrite=force, inputs=[file])
        size = counted(len(model.tables), "table") if model.tables else counted(len(model.rules), "rule")
        errors.line(f"Wrote {output}, with {size}.")
    else:
        Screen().source(text)
    for line in text.splitlines():
        if line.startswith(NOTE):
            errors.line((line.removeprefix("# "), "yellow"), hang="  ")


def _read(path: str, encoding: str) -> Source:
    try:
        with open(path, encoding=encoding) as file:
            return Source.of(file.read(MAX_CHARACTERS + 1), path)
    except LookupError:
        raise AbduceError(f"there is no encoding called `{encoding}`. Two are cp1252 and utf-16.") from None
    except UnicodeError:
        hint = "Name its encoding, as in --encoding cp1252 or --encoding utf-16."
        raise AbduceError(f"{path} is not {encoding.upper()} text. {hint}") from None
    except OSError as error:
        raise AbduceError(f"cannot read {path}: {error.strerror}") from None

"""Runs every check on a file."""

from abduce.api.rule_base import programs_for
from abduce.authoring.lint.amounts import check_ranges, check_units
from abduce.authoring.lint.bands import check_bands
from abduce.authoring.lint.braces import check_braces
from abduce.authoring.lint.conditions import check_posteriors, check_premises
from abduce.authoring.lint.cover import check_cover
from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, finding
from abduce.authoring.lint.fuzzy import check_fuzzy
from abduce.authoring.lint.interview import check_pages, check_scale
from abduce.authoring.lint.pairs import check_pairs
from abduce.authoring.lint.silencing import unsilenced
from abduce.authoring.lint.sources import check_requirements, check_sources, check_strength, check_unused
from abduce.authoring.lint.survey import Survey
from abduce.engine.gc_pause import collection_paused
from abduce.errors import LoadError
from abduce.language.grids import TABLE_SUFFIXES
from abduce.model.source import Source

_FOR_ANY_FILE = (
    check_premises,
    check_posteriors,
    check_bands,
    check_pairs,
    check_units,
    check_ranges,
    check_braces,
    check_scale,
)
# These look for what is missing, which the file that includes a library may well supply.
_FOR_WHOLE_FILES = (check_sources, check_strength, check_unused, check_pages, check_requirements, check_fuzzy)


@collection_paused()
def findings_in(source: Source) -> list[Finding]:
    """In the order of the file, and then of the files that it includes. If it does not load, only errors."""
    try:
        survey = Survey(programs_for(source, needs_goal=False))
    except LoadError as error:
        return [Finding(problem, "load") for problem in error.problems]
    model, examples = survey.model, Examples(survey)
    checks = _FOR_ANY_FILE if survey.is_library else (*_FOR_WHOLE_FILES, *_FOR_ANY_FILE)
    found = [each for check in checks for each in check(survey, examples)]
    found += list(check_cover(survey, examples, found))
    if survey.is_library:
        reason = "this file has no goal, so it is checked as a library for others to include"
        found.append(finding("no-goal", model.place, reason, "To consult it by itself, add `goal NAME`."))
    sources = [each for each in (source, *source.included) if not each.name.lower().endswith(TABLE_SUFFIXES)]
    unique = {(each.problem.headline, each.code): each for each in unsilenced(found, sources)}
    return sorted(
        unique.values(),
        key=lambda each: (
            each.problem.file != source.name,
            each.problem.file,
            each.problem.line,
            each.problem.column,
        ),
    )

"""All of a knowledge base that a consultation is built on."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

from abduce.api.display import displayable
from abduce.api.files import locate
from abduce.api.model_cache import load_cached
from abduce.api.outcome import Outcome
from abduce.api.runner import Runner, TracedOutcome
from abduce.api.saved_cases import answers_that_count
from abduce.api.sources import SourceFunctions, Sources
from abduce.calculi.registry import CALCULI
from abduce.cases.answers import find_variable
from abduce.engine.gc_pause import collection_paused
from abduce.engine.inquiry import Inquiry, ProgramCache
from abduce.errors import AbduceError
from abduce.model.model import Model
from abduce.model.source import DISK, Archive, Source
from abduce.views.questions import Question
from abduce.wording.language import Language
from abduce.wording.names import counted, listing

if TYPE_CHECKING:
    from abduce.calculi.networks.independence import Independence
    from abduce.explain.tree import Explanation

_CACHED_RUNNERS, _CACHED_PICKLES = 32, 8


def programs_for(source: Source, needs_goal: bool = True) -> ProgramCache:
    with collection_paused():
        return load_cached(source) if needs_goal else ProgramCache.load(source, CALCULI, needs_goal)


@lru_cache(_CACHED_PICKLES)
def _unpickled(
    name: str,
    text: str,
    path: str,
    links: tuple[tuple[str, str], ...],
    files: tuple[tuple[str, str | bytes], ...],
) -> ProgramCache:
    """A consultation may be unpickled for each request."""
    return programs_for(Source(name, text, path, disk=Archive(dict(links), dict(files)) if files else DISK))


class RuleBase:
    """Loaded rules, which can be run and read. `KnowledgeBase` adds consulting them."""

    __slots__ = ("_path", "_programs", "_questions", "_runner", "_runners")

    def __init__(self, programs: ProgramCache, path: Path | None = None) -> None:
        self._programs = programs
        self._path = path
        self._runner = Runner(programs, programs.model.goals)
        self._runners = lru_cache(_CACHED_RUNNERS)(partial(Runner, programs))
        self._questions: Mapping[str, Question] | None = None

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        found = locate(path)
        return cls(programs_for(Source.read(found)), found.absolute())

    def read_again(self) -> Self:
        if self._path is None:
            raise AbduceError(
                self.language.say("this knowledge base did not come from a file, so it cannot be read again")
            )
        return self.read(self._path)

    def __repr__(self) -> str:
        name = self.title or self.model.place.source.name
        sizes = f"{counted(len(self.questions), 'question')}, {counted(len(self.model.rules), 'rule')}"
        return f"<KnowledgeBase {name!r}: {sizes}; finds {listing(self.goals, 'and')}>"

    def _repr_html_(self) -> str:
        from abduce.views.html.notebook import overview_cell
        from abduce.views.overview import overview_of

        return overview_cell(overview_of(self.model), self.language)

    def __getstate__(self) -> dict[str, Any]:
        """Only the text of its files, so that a later version can read it."""
        root = self.model.place.source
        return {
            "name": root.name,
            "text": root.text,
            "real_path": root.path,
            "path": self._path and str(self._path),
            "links": {root.name: root.path or root.name, **root.links},
            "files": {each.path: each.workbook or each.text for each in root.included},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        links, files = (tuple(state[key].items()) for key in ("links", "files"))
        programs = _unpickled(state["name"], state["text"], state["real_path"], links, files)
        RuleBase.__init__(self, programs, state["path"] and Path(state["path"]))

    @property
    def programs(self) -> ProgramCache:
        return self._programs

    @property
    def model(self) -> Model:
        return self._programs.model

    @property
    def path(self) -> Path | None:
        return self._path

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that it was read from."""
        root = self.model.place.source
        return tuple(dict.fromkeys(Path(source.path) for source in (root, *root.included) if source.path))

    @property
    def revision(self) -> str:
        """A short hash of its text, with all that it includes."""
        return self.model.place.source.revision

    @property
    def language(self) -> Language:
        return self.model.language

    @property
    def title(self) -> str:
        return self.model.title

    @property
    def introduction(self) -> str:
        return self.model.introduction

    @property
    def goals(self) -> tuple[str, ...]:
        return self.model.goals

    @property
    def documents(self) -> Mapping[str, str]:
        """The title of each, by its name."""
        return MappingProxyType(self.model.documents)

    @property
    def questions(self) -> Mapping[str, Question]:
        """Each variable that can be asked, in the file's order."""
        if self._questions is None:
            askable = (each for each in self.model.variables.values() if each.askable)
            self._questions = MappingProxyType(
                {each.name: Question.about(each, self.model) for each in askable}
            )
        return self._questions

    def chosen_goals(self, goals: Iterable[str] | None) -> tuple[str, ...]:
        """These goals as they were declared, or else the file's."""
        if goals is None:
            return self.goals
        try:
            names: list[object] = [goals] if isinstance(goals, str) else list(goals)
        except TypeError:
            names = [goals]
        return (
            tuple(dict.fromkeys(find_variable(self.model, name, any_instance=True)[0] for name in names))
            or self.goals
        )

    def _runner_for(self, goals: Iterable[str]) -> Runner:
        """Names that are spelt as they were declared need no looking up."""
        if type(goals) in (list, tuple) and goals:
            variables = self.model.variables
            if all(
                type(name) is str and name in variables and not variables[name].anonymous for name in goals
            ):
                return self._runners(tuple(dict.fromkeys(goals)))
        return self._runners(self.chosen_goals(goals))

    def run(
        self,
        answers: Mapping[str, object] | None = None,
        goals: Iterable[str] | None = None,
        sources: SourceFunctions | None = None,
    ) -> Outcome:
        """Asks nothing: what is not answered is unknown."""
        if sources is not None:
            evidence = Sources(self.model, sources)
            case = answers_that_count(self._programs, {} if answers is None else answers, evidence)
            inquiry = Inquiry(self._programs, case, self.chosen_goals(goals), provisional=True)
            return Outcome(evidence.complete(inquiry))
        runner: Runner = self._runner if goals is None else self._runner_for(goals)
        # Written out here, since one more call would be a twentieth of a small run.
        if (traced := runner.traced) is not None and type(answers) is dict:
            outcome: TracedOutcome = TracedOutcome()
            outcome._runner = runner
            outcome._case = own = answers.copy()
            try:
                if results := traced(own):
                    outcome._results = results
                    return outcome
            except (AbduceError, LookupError, ArithmeticError, ValueError):
                pass  # The plain run has the last word, and words any refusal.
        return runner.run_plainly({} if answers is None else answers)

    def batch(self, table: Any, goals: Iterable[str] | None = None, beliefs: bool = False) -> Any:
        """Runs each row of a Polars, pandas or Dask frame, or a dict of columns, and gives the same kind."""
        from abduce.tables.frames import run_table

        return run_table(self._programs, table, self.chosen_goals(goals), beliefs)

    def rule(self, name: str) -> "Explanation":
        """A rule in English. One without a name goes by its line number."""
        from abduce.explain.describe import describe_rules, find_rules

        return displayable(describe_rules(self.model, find_rules(self.model, name)), self.language)

    def independent(self, first: str, second: str, given: Iterable[str] = ()) -> "Independence":
        """Whether the tables make two variables independent, once the given ones are known."""
        return self.run().independent(first, second, [given] if isinstance(given, str) else list(given))

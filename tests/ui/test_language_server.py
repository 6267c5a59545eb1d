"""Drives `abduce lsp` with pygls's client, over stdio. In the texts, | is the cursor, and ¦ a bar."""

import asyncio
import json
import subprocess
import sys

import pytest

pytest.importorskip("pygls")

from lsprotocol import types
from pygls.lsp.client import LanguageClient

DECLARED = """\
ask sky: one of clear, dark-grey, "A+" "What does the sky look like?"
ask mood: one of dark-grey, bright
ask wind: number
    term calm = fall(5, 20)
infer rain: yes/no
    say yes "Wind: {wind}"
"""


class Editor:
    def __init__(self, loop):
        self.loop, self.client = loop, LanguageClient("tests", "1")
        self.published = asyncio.Queue()
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: self.published.put_nowait(p))
        self.version = 0

    def call(self, method, *arguments):
        async def called():
            result = getattr(self.client, method)(*arguments)
            return result and await asyncio.wait_for(result, 60)

        return self.loop.run_until_complete(called())

    def diagnostics(self, path):
        while True:
            published = self.loop.run_until_complete(asyncio.wait_for(self.published.get(), 60))
            if published.uri == path.as_uri():
                return list(published.diagnostics)

    def open(self, path, text):
        lines = text.partition("|")[0].split("\n")
        self.document = types.TextDocumentIdentifier(path.as_uri())
        self.cursor = types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        item = types.TextDocumentItem(path.as_uri(), "abduce", 0, text.replace("|", "").replace("¦", "|"))
        self.call("text_document_did_open", types.DidOpenTextDocumentParams(item))
        return self.diagnostics(path)

    def change(self, text):
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.document.uri)
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.call("text_document_did_change", types.DidChangeTextDocumentParams(document, changes))

    def ask(self, what, **more):
        params = getattr(types, f"{what.title().replace('References', 'Reference')}Params")
        request = params(text_document=self.document, position=self.cursor, **more)
        return self.call(f"text_document_{what}_async", request)

    def references(self, declaration=True):
        return sorted(map(spot, self.ask("references", context=types.ReferenceContext(declaration))))

    def format(self):
        params = types.DocumentFormattingParams(self.document, types.FormattingOptions(4, True))
        return list(self.call("text_document_formatting_async", params))


def span(range_):
    return range_.start.line, range_.start.character, range_.end.character


def spot(location):
    return location.uri.rpartition("/")[2], *span(location.range)


@pytest.fixture(scope="module")
def editor():
    editor = Editor(asyncio.new_event_loop())
    editor.call("start_io", sys.executable, "-m", "abduce", "lsp")
    editor.call("initialize_async", types.InitializeParams(types.ClientCapabilities()))
    editor.call("initialized", types.InitializedParams())
    yield editor
    editor.call("shutdown_async", None)
    editor.call("exit", None)
    editor.call("stop")
    editor.loop.close()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.kb"


def test_diagnostics_follow_the_typing(editor, path):
    [error] = editor.open(path, '# \u2028\r\ntitle "😀😀" goal rian\r\ninfer rain: yes/no')
    assert (span(error.range), error.severity) == ((1, 18, 22), types.DiagnosticSeverity.Error)
    assert "Did you mean `rain`?" in error.message
    editor.change("ask rain: yes/no goal rain")
    assert editor.diagnostics(path) == []


def test_warnings_are_those_of_check(editor, path):
    [warning] = editor.open(
        path, "ask t: number infer b: yes/no goal b\nrule: if t > 5 and t < 3 then b\nrule: if t > 1 then b"
    )
    assert (warning.range.start.line, warning.severity) == (1, types.DiagnosticSeverity.Warning)
    assert warning.code


def test_an_error_in_an_included_file_is_shown_at_its_include(editor, path):
    path.with_name("good.kb").write_text("")
    path.with_name("part.kb").write_text("\n\nask a: numbr")
    [error] = editor.open(path, 'include "good.kb"\ninclude "part.kb"\ngoal a')
    assert span(error.range) == (1, 0, 17)
    assert spot(error.related_information[0].location) == ("part.kb", 2, 7, 12)
    path.with_name("part.kb").write_text("ask a: number")
    editor.call("text_document_did_save", types.DidSaveTextDocumentParams(editor.document))
    assert editor.diagnostics(path) == []


SKY, VARIABLES = ["clear", "dark-grey", '"A+"'], ["sky", "mood", "wind", "rain"]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("rule: if sky is |", SKY),
        ("rule: if the sky of the day is not d|\nrule: if rain then rain", SKY),
        ("rule: if mood is bright and sky is one of clear, |", SKY),
        ("rule: if at least 1 of (sky is clear, |", VARIABLES),
        ("rule: if wind is very |", ["calm"]),
        ("rule: if rain is |", ["yes", "no"]),
        ("rule: if sky is clear then |", VARIABLES),
        ("rule: if a & b then sky is |", SKY),
        ('test "t" given sky = |', SKY + VARIABLES),
        ("goal rain, w|", VARIABLES),
        ("table rain given mood, sky when bright, |", SKY),
        ("table sky: clear 0.5, |", SKY),
        ("ask new: one of a, b default |", ["a", "b"]),
        ("ask d: sequence of a markov m over d hidden p, q let s = state(m) let t = s is |", ["p", "q"]),
        ("ask d: sequence of a markov m over d hidden p, q in p: |", ["a"]),
        ("ask |", []),
        ("rule |", []),
        ("rule: if sky |", []),
        ("rule: if rain assuming mood is |", ["dark-grey", "bright"]),
    ],
)
def test_completion_of_names_and_values(typed, names, editor, path):
    editor.open(path, DECLARED + typed)
    kinds = (types.CompletionItemKind.Variable, types.CompletionItemKind.EnumMember)
    assert [item.label for item in editor.ask("completion") if item.kind in kinds] == names


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ("|", "ask", "if"),
        ("goal a\nru|", "rule", "then"),
        ("ask a: |", "one of", "rule"),
        ("rule: if a t|", "then", "because"),
        ("rule: if a unless b |", "assuming", "unless"),
        ("rule: if a assuming b |", "unless", "assuming"),
        ("infer a: number by |", "centroid", "a"),
        ("ask a: number term t = |", "triangle", "a"),
        ("ask a: one of b let c = a is |", "known", "very"),
        ("ask a: number term b = rise(1, 2) let c = a is |", "very", "a"),
        ("let a = 1 + |", "sqrt", "triangle"),
    ],
)
def test_completion_of_the_languages_words(typed, offered, not_offered, editor, path):
    editor.open(path, typed)
    assert {item.label for item in editor.ask("completion")} & {offered, not_offered} == {offered}


@pytest.mark.parametrize("typed", ["# sky is |", 'title "the |', 'title "the | sky"', "let a = 1|"])
def test_no_completion_in_comments_text_or_numbers(typed, editor, path):
    editor.open(path, DECLARED + typed)
    assert not editor.ask("completion")


def test_completion_replaces_a_word_with_its_hyphen(editor, path):
    editor.open(path, DECLARED + 'test "😀" given sky is dark-|')
    assert span(editor.ask("completion")[0].text_edit.range) == (6, 23, 28)


def test_hover(editor, path):
    editor.open(path, DECLARED + "rule: if WI|ND is")
    assert (
        editor.ask("hover").contents.value == "```abduce\nask wind: number\n    term calm = fall(5, 20)\n```"
    )
    editor.open(path, DECLARED + "rule ga|le: if wind > 60 then rain")
    assert "if wind is " in editor.ask("hover").contents.value
    editor.open(path, 'ask |a: number "\n```\n" goal a')
    assert editor.ask("hover").contents.value.startswith("````abduce")
    editor.open(path, DECLARED + "# wi|nd")
    assert editor.ask("hover") is None


def test_a_value_belongs_to_its_variable(editor, path):
    editor.open(path, DECLARED + "rule dark-grey: if sky is dark-grey and mood is Dark_G|rey then")
    assert spot(editor.ask("definition")) == ("a.kb", 1, 17, 26)
    assert editor.references(declaration=False) == [("a.kb", 6, 48, 57)]


def test_across_includes(editor, path):
    part = path.with_name("part.kb")
    part.write_text(DECLARED)
    path.with_name("other.kb").write_text('include "part.kb" goal wind')
    path.with_name("unrelated.kb").write_text(DECLARED + "# include")
    editor.open(path, 'include "part.kb"\nrule wind: if wi|nd >')
    assert spot(editor.ask("definition")) == ("part.kb", 2, 4, 8)
    uses = [("a.kb", 1, 14, 18), ("other.kb", 0, 23, 27), ("part.kb", 2, 4, 8), ("part.kb", 5, 20, 24)]
    assert editor.references() == uses
    editor.open(part, DECLARED.replace("ask wind", "ask |wind"))
    assert editor.references() == uses


def test_unsaved_declarations_count(editor, path):
    path.with_name("part.kb").write_text("")
    editor.open(path.with_name("part.kb"), "ask fresh: one of")
    editor.open(path, 'include "part.kb" goal fresh|')
    assert spot(editor.ask("definition")) == ("part.kb", 0, 4, 9)


def test_formatting(editor, path):
    editor.open(path, 'ask a:number\n"😀"')
    [edit] = editor.format()
    assert (edit.new_text, edit.range.end) == ('ask a: number "😀"\n', types.Position(1, 4))
    editor.change("ask a:numbr")
    assert editor.format() == []


def test_without_pygls(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    assert '".[editor]"' in cli("lsp").err


@pytest.mark.parametrize("folder", ["my rules", "c:", "règles", "100%25"])
def test_a_path_that_its_uri_quotes(editor, tmp_path, folder):
    path = tmp_path / folder / "a.kb"
    path.parent.mkdir()
    path.with_name("b.kb").write_text("ask rain: yes/no")
    [error] = editor.open(path, 'include "b.kb"\ngoal ra|in, snow')
    assert "snow" in error.message
    assert editor.ask("definition").uri == path.with_name("b.kb").as_uri()
    editor.change('include "b.kb"\ngoal rain')
    assert editor.diagnostics(path) == []


def test_formatting_keeps_line_ends(editor, path):
    editor.open(path, "ask a:number\r\ngoal a")
    assert [edit.new_text for edit in editor.format()] == ["ask a: number\r\n\r\ngoal a\r\n"]


def test_shutdown_and_exit_end_it_cleanly():
    first = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}
    bodies = [
        json.dumps({"jsonrpc": "2.0"} | each)
        for each in (first, {"id": 2, "method": "shutdown"}, {"method": "exit"})
    ]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies).encode()
    done = subprocess.run(
        [sys.executable, "-m", "abduce", "lsp"], input=sent, capture_output=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, b"")


TABLE = DECLARED + "goal rain\ndecide rain\n¦ sky ¦ wind ¦ rain ¦ because ¦\n"


def test_a_cell_is_completed_by_its_column(editor, path):
    editor.open(path, TABLE + "¦ clear, da|")
    assert [item.label for item in editor.ask("completion")] == ["clear", "dark-grey", '"A+"']


def test_names_and_values_in_cells_are_references(editor, path):
    editor.open(path, TABLE + "¦ dark|-grey ¦ calm ¦ yes ¦ dark-grey ¦")
    assert editor.references() == [("a.kb", 0, 23, 32), ("a.kb", 9, 2, 11)]
    editor.open(path, TABLE.replace("¦ wind", "¦ wi|nd") + "¦ clear ¦ calm ¦ yes ¦ wind ¦")
    assert editor.references(declaration=False) == [("a.kb", 5, 20, 24), ("a.kb", 8, 8, 12)]


def test_a_row_is_put_into_words(editor, path):
    editor.open(path, TABLE + "¦ clear ¦ >| 5 ¦ yes ¦ ¦")
    assert "if sky is clear\nand wind is above 5\nthen rain" in editor.ask("hover").contents.value


def test_a_mistake_in_a_table_file_is_shown_at_its_decide(editor, path):
    path.with_name("rain.csv").write_text("sky,rain\nblue,yes\n", encoding="utf-8")
    [error] = editor.open(path, DECLARED + 'goal rain\ndecide rain from "rain.csv"')
    assert error.range.start.line == 7
    assert error.message.startswith("rain.csv:2: row 1, column `sky`")


MATRIX = DECLARED + "infer next: one of dry, wet\ngoal next\ndecide next\n"


def test_a_matrix_has_values_for_headers(editor, path):
    editor.open(path, MATRIX + "¦ sky ¦ d|")
    assert [item.label for item in editor.ask("completion")][:3] == ["dry", "wet", "sky"]
    editor.open(path, MATRIX + "¦ sky ¦ dry ¦ w|et ¦\n¦ clear ¦ 0.8 ¦ -0.5 ¦")
    assert editor.references() == [("a.kb", 6, 24, 27), ("a.kb", 9, 14, 17)]


def test_a_row_of_a_matrix_is_put_into_words(editor, path):
    editor.open(path, MATRIX + "¦ sky ¦ dry ¦ wet ¦\n¦ clear ¦ 0.|8 ¦ -0.5 ¦")
    words = editor.ask("hover").contents.value
    assert "then next is dry (cf 0.8)" in words and "then next is not wet (cf 0.5)" in words


FAMILY = """\
context child named by name "Who? {rent}"
ask name of child: text
ask age of child: number label "the age of {child}, not {rent}"
ask rent: number was age-band
let pay = rent
document letter "For {child}" say "{pay}"
"""


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ('page "Home" rent, |', ["child", "name", "age", "rent"]),
        ('let x = 1 say "a" for each |', ["child"]),
        ("let x of child = some other |", ["child"]),
        ("context pet named by |", ["name"]),
        ("offer reasons, working, |", ["why-not", "changes"]),
        ("ask x: number was |", []),
        ('ask x: one of a, b say "a" if x is one of a default |', ["a", "b"]),
        ('ask y: one of c ask x: one of a say "a" if y is one of c default |', ["a"]),
        ("goal |", ["child", "name", "age", "rent", "pay", "letter"]),
    ],
)
def test_completion_in_an_interview(typed, names, editor, path):
    editor.open(path, FAMILY + typed)
    kinds = (types.CompletionItemKind.Variable, types.CompletionItemKind.EnumMember)
    assert [item.label for item in editor.ask("completion") if item.kind in kinds] == names


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ('let x = 1 say "a" |', "for each", "named by"),
        ("let x = 1 say |", "unknown", "if"),
        ("context pet 1 to 3 |", "named by", "for each"),
        ("let x of child = count |", "earlier", "this"),
        ("let x of child = some other child (age > |", "this", "other"),
        ("let x of child = age > |", "age", "this"),
    ],
)
def test_the_words_of_an_interview_are_offered_where_they_fit(typed, offered, not_offered, editor, path):
    editor.open(path, FAMILY + typed)
    assert {item.label for item in editor.ask("completion")} & {offered, not_offered} == {offered}


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ("let x = some other ch|ild (age > 1)", [1, 2, 2, 5, 6]),
        ("let x = some other child (1 > this a|ge)", [6]),
        ('page "Home {re|nt}" age', [0, 4, 6]),
        ('page "Home" na|me', [0, 6]),
        ("goal let|ter", [6]),
    ],
)
def test_references_in_an_interview(typed, lines, editor, path):
    editor.open(path, FAMILY + typed)
    assert [line for _, line, *_ in editor.references(declaration=False)] == lines

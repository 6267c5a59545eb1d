import json

import pytest

RAIN = ("sky=dark", "wind=48", "forecast-rain=yes")


def test_the_bundled_knowledge_bases_are_listed(cli):
    done = cli()
    assert (done.status, "Will it rain?" in done.out, "car" in done.out) == (0, True, True)


def test_run(cli):
    done = cli("run", "rain", *RAIN)
    assert (done.status, done.err) == (0, "")
    for words in ("█████████░ 0.868 almost certain", "• The forecast says rain", "→ Take an umbrella."):
        assert words in done.out


def test_arguments_win_over_the_case_file(cli, tmp_path):
    (tmp_path / "case.json").write_text('\ufeff{"SKY": "clear", "forecast_rain": true, "wind": 48}')
    outcome = json.loads(
        cli("run", "rain", "sky=dark", "--case", tmp_path / "case.json", "--json", "--how").out
    )
    assert outcome["results"]["rain"]["cf"] == pytest.approx(0.868)
    assert outcome["how"][0]["variable"] == "rain"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "rian"], "Did you mean `rain`?"),
        (["run", "rain", "sky"], "NAME=ANSWER"),
        (["run", "rain", "sky=green", "wind=-1"], "wind: `-1` is out of range"),
        (["run", "rain", "sky=dark", "SKY=clear"], "twice"),
        (["run", "rain", "--case", "absent.json"], "cannot read"),
        (["run", "rain", "--goal", "sun"], "no variable"),
        (["run", "rain", "--colour"], "No such option"),
        (["rain"], "abduce consult rain"),
        (["test", "absent.kb"], "no file"),
    ],
)
def test_a_wrong_call(cli, arguments, words):
    done = cli(*arguments)
    assert (done.status, done.out) == (2, "")
    assert words in done.err


@pytest.mark.parametrize(
    ("text", "words"),
    [('{"sky": }', ":1:9:"), ("[1]", "one JSON object"), ('{"sky": "dark", "sky": "clear"}', "twice")],
)
def test_a_bad_case_file(cli, tmp_path, text, words):
    (tmp_path / "case.json").write_text(text)
    assert words in cli("run", "rain", "--case", tmp_path / "case.json").err


class TestTest:
    RULES = "ask a: yes/no\nlet third = 1 / 3\ninfer x: yes/no\nrule r: if a then x cf 0.8\n"

    def run(self, cli, tmp_path, block):
        (tmp_path / "t.kb").write_text(self.RULES + block)
        return cli("test", tmp_path / "t.kb")

    def test_a_wrong_expectation_shows_the_value_and_its_proof(self, cli, tmp_path):
        done = self.run(cli, tmp_path, 'test "half" given a cf 0.5\nexpect x cf 0.5')
        assert done.status == 1
        for words in (
            't.kb:6:1: test "half" failed: found cf 0.4',
            "rule r gives 0.4 = premise 0.5 × cf 0.8",
            "0 passed, 1 failed",
        ):
            assert words in done.out

    def test_no_tests_is_a_failure(self, cli, tmp_path):
        assert self.run(cli, tmp_path, "").status == 1

    @pytest.mark.parametrize(
        ("expectation", "status"),
        [
            *[
                (f"third = {number}", 0)
                for number in ("0.333", "0.33333", "33.3%", "3e-1", "3.33e-1", "1 / 3")
            ],
            *[(f"third = {number}", 1) for number in ("0.3", "0.33", "0.33330", "3.0e-1", "0.334")],
            *[
                ("0.0006 + 0 = 1e-3", 1),
                ("0.00096 + 0 = 1e-3", 0),
                ("960000 + 0 = 1.0e6", 1),
                ("0 * third = 0e0", 0),
            ],
            *[("0.8685 + 0 = 0.869", 0), ("0.8685 + 0 = 0.868", 1)],
            ("third = 0.333 cf 0.9", 1),
            ("third = 0.333 and a is unknown", 1),
            ("not x", 1),
        ],
    )
    def test_numbers_match_at_the_digits_written(self, cli, tmp_path, expectation, status):
        assert self.run(cli, tmp_path, f'test "t" expect {expectation}').status == status


class TestPipe:
    def consult(self, cli, *lines, kb="rain", options=()):
        done = cli("consult", kb, *options, stdin="".join(f"{line}\n" for line in lines))
        assert done.status == 0
        return done

    def test_json_has_stdout_to_itself(self, cli):
        done = self.consult(cli, "why", "green", "", "d", "48", "y", "how", options=["--json"])
        outcome = json.loads(done.out)
        assert (outcome["asked"], outcome["results"]["rain"]["cf"]) == (
            ["sky", "wind", "forecast-rain"],
            pytest.approx(0.868),
        )
        for words in (
            "storm-front",
            "`green` is not one of the values",
            "= dark",
            "0.7 + 0.56 × (1 − 0.7) = 0.868",
        ):
            assert words in done.err

    def test_at_the_end_of_input_the_rest_is_left_open(self, cli):
        assert "It would help to know the wind and whether the forecast" in self.consult(cli, "dark").out

    def test_a_value_wins_over_a_command_unless_it_has_a_colon(self, cli, tmp_path):
        (tmp_path / "pain.kb").write_text("ask bad: yes/no ask site: one of back, neck goal bad, site")
        done = self.consult(cli, "yes", ":back", "no", "back", kb=tmp_path / "pain.kb", options=["--json"])
        assert [result["value"] for result in json.loads(done.out)["results"].values()] == [False, "back"]

    @pytest.mark.parametrize(
        ("lines", "words"),
        [
            (["what if sky = clear"], "yes (0.868) → yes (0.7)"),
            (["what if sky is clear and forecast-rain = no"], "→ no (0.9)"),
            (["change wind = 40"], "0.82"),
            (["change wind", "999", "40"], "0.82"),
            (["back", "no"], "0.56"),
            (["restart", "answers"], "no answers yet"),
            (["answers"], "2  How fast is the wind? 48 km/h"),
            (["rule storm-front"], "Strong wind"),
            (["show wind"], "strong"),
            (["why not not rain"], "The forecast does not say rain"),
            (["save test"], "expect rain cf 0.868"),
            (["help"], "what would make"),
            (["hwo"], "Did you mean the command `how`?"),
            (["rule"], "Write it as: rule NAME"),
        ],
    )
    def test_commands_after_the_results(self, cli, lines, words):
        assert words in self.consult(cli, "dark", "48", "yes", *lines).out.partition("Take an umbrella.")[2]

    def test_save_asks_before_it_replaces_and_the_case_resumes(self, cli, tmp_path):
        path = tmp_path / "case.json"
        self.consult(cli, "dark", f"save {path}", "48", f"save {path}", "no")
        assert json.loads(path.read_text()).keys() == {"sky", "$case"}
        path.write_text('{"sky": "dark", "fog": true}')
        done = self.consult(cli, "48", "no", options=["--case", path])
        assert ("0.56" in done.out, "`fog`" in done.err) == (True, True)

    def test_text_stays_text(self, cli, tmp_path):
        (tmp_path / "odd.kb").write_text('ask a: yes/no "[mg] [/x] :pill: \x1b[2J?" goal a')
        assert "[mg] [/x] :pill: \ufffd[2J?" in self.consult(cli, kb=tmp_path / "odd.kb").out


def test_coverage_gives_a_table_one_line(cli, tmp_path):
    rows = "".join(f"    | {n} | {n * 2} |\n" for n in range(1, 101))
    (kb := tmp_path / "a.kb").write_text(
        f'ask n: number\ninfer m: number\ngoal m\ndecide m\n    | n | m |\n{rows}test "t" given n = 2 expect m = 4'
    )
    shown = cli("test", kb, "--coverage").out
    assert shown.count("no test fires") == 1
    assert "no test fires rows 1, 3, 4, 5, 6, 7, 8 and 92 more of m" in shown

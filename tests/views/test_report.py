import json
import re
from base64 import b64encode
from hashlib import sha256
from html import unescape
from html.parser import HTMLParser

import pytest

import abduce


class Page(HTMLParser):
    """Reads a page, and checks that its elements nest."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.stack, self.text, self.style, self.depth = [], [], "", "", 0
        self.feed(html)
        assert not self.stack

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self.stack += [tag] * (tag != "meta")
        self.depth = max(self.depth, len(self.stack))

    def handle_endtag(self, tag):
        assert self.stack.pop() == tag

    def handle_data(self, data):
        if self.stack[-1:] == ["style"]:
            self.style += data
        else:
            self.text += data

    def all(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


RAIN = """title "Rain" ask dark: yes/no "Is it dark?" ask windy: yes/no "Is it windy?"
    ask wet: yes/no default yes infer rain: yes/no say "Take a coat." goal rain
    rule sky: if dark and wet then rain cf 0.75 rule: if windy then rain cf 0.1"""


def test_it_has_each_part():
    page = Page(abduce.loads(RAIN).run({"dark": True}).to_html())
    parts = [
        "0.75 probable",
        "Take a coat.",
        "by default",
        "Is it dark?",
        "Open questions",
        "Is it windy?",
        "sky",
    ]
    assert [part for part in parts if part not in page.text] == []
    assert "75.0%" in page.all("width")
    assert "Partial" not in page.text
    assert "Partial" in Page(abduce.loads(RAIN).consult(quick=True).outcome.to_html()).text


def test_the_policy_allows_its_own_style_and_nothing_else():
    page = Page(abduce.load("tipping").run({"service": 3, "food": 8}).to_html())
    digest = b64encode(sha256(page.style.encode()).digest()).decode()
    assert page.all("content")[0].startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
    assert "img" in page.all("role")
    assert page.all("style") == page.all("src") == []


def test_text_stays_text():
    odd = "</title><b id='x'>&amp;"
    kb = abduce.loads(f"""title "{odd}" "{odd}" ask a: one of "{odd}", b "{odd}" label "{odd}"
        ask n: number unit "{odd}" ask open: yes/no "{odd}"
        infer x: one of "{odd}", c label "{odd}" say "{odd}\x1b" goal x
        rule: if a is "{odd}" and n > 1 then x is "{odd}" cf 0.5 because "{odd}" source "{odd}"
        rule: if open then x is c""")
    page = Page(kb.run({"a": odd, "n": 2}).to_html())
    assert "b" not in [tag for tag, _ in page.elements]
    assert page.text.count(odd) > 10
    assert "\x1b" not in page.text


def test_a_long_proof_stays_shallow_and_its_links_lead_somewhere():
    links = "".join(
        f"infer s{at + 1}: yes/no rule: if s{at} then s{at + 1} rule: if s{at} then s{at + 1} cf 0.5\n"
        for at in range(1200)
    )
    page = Page(abduce.loads(f"ask s0: yes/no {links} goal s1200, s1199").run({"s0": True}).to_html())
    ids = page.all("id")
    assert len(ids) == len(set(ids)) > 1000
    assert {link[1:] for link in page.all("href")} == set(ids)
    assert page.depth < 20


def test_instances_are_named():
    kb = abduce.loads('context pet ask barks of pet: yes/no "Does it bark?" goal barks')
    assert "Pet 2: Does it bark?" in Page(kb.run({"pet": 2, "pet[1].barks": True}).to_html()).text
    assert "No instances" in Page(kb.run({"pet": 0}).to_html()).text


def test_a_report_leads_with_the_plain_account_and_folds_the_working():
    kb = abduce.load("rain")
    html = (outcome := kb.run({"sky": "dark", "wind": 48})).to_html()
    before, _, working = html.partition('<details class="working">')
    assert outcome.why().roots[0].children[0].text in before
    assert "storm-front" in working
    assert "storm-front" not in before
    assert kb.revision in html


def test_a_report_states_its_language():
    assert '<html lang="fr">' in abduce.loads("language fr\nask a: yes/no\ngoal a").run().to_html()


@pytest.mark.parametrize("name", ["car", "flight", "medical-test", "showcase", "aircraft"])
def test_the_terminal_the_page_the_report_and_the_notebook_draw_one_account(name, cli, tmp_path):
    from starlette.testclient import TestClient

    from abduce.cases.answers import write_case
    from abduce.web import app

    kb = abduce.load(name)
    outcome = kb.run(write_case(kb.model, kb.model.tests[1].answers))
    (case := tmp_path / "case.json").write_text(json.dumps(outcome.answers))
    page = TestClient(app(name)).post(f"/{name}/", data={"case": case.read_text(), "do": "results"}).text
    pages = [
        unescape(re.sub("<[^>]+>", "", each)) for each in (page, outcome.to_html(), outcome._repr_html_())
    ]
    sentences = [
        node["text"] for node in outcome.why().to_list() if node["kind"] not in ("belief", "default")
    ]
    assert len(sentences) > 3
    for drawn in cli("run", name, "--case", case, "--why").out, *pages:
        assert [each for each in sentences if each not in drawn] == []

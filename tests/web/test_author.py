import shutil

import pytest
from starlette.testclient import TestClient

from abduce.web.application import authors_app


@pytest.fixture
def draft(picnic, tmp_path):
    return tmp_path / shutil.copy(picnic, tmp_path)


def author_of(*files):
    return TestClient(authors_app(*files))


def edit(file, old, new):
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


def test_a_save_changes_the_rules_and_runs_the_tests(draft, visit):
    client = author_of(draft)
    stamp, page = client.get("/picnic/stamp").json(), visit("picnic", {"outdoors": True}, client)
    assert "Tests passed: 1 of 1" in page.text
    edit(draft, "enjoy cf 0.8", "enjoy cf 0.75")
    assert client.get("/picnic/stamp").json() != stamp
    page = page.press("do", "")
    assert page.answers == {"outdoors": True}
    # 0.75 + 0.5 × 0.25
    assert "Test “sun and cake” failed: found cf 0.875" in page.text


def test_the_last_good_rules_run_while_the_file_is_broken_or_gone(draft, visit):
    client = author_of(draft)
    edit(draft, "sky is grey", "sky is gray")
    page = visit("picnic", client=client).send(answer="yes")
    assert page.question == "sky"
    assert "picnic.kb, line 26" in page.text
    assert "last good rules" in page.text
    draft.unlink()
    page = page.send(answer="grey")
    assert page.question == "food"
    assert "picnic.kb" in page.text
    assert str(draft.parent) not in page.html


def test_an_included_file_is_followed_even_before_it_exists(draft, visit):
    client = author_of(draft)
    edit(draft, "goal enjoy", 'include "more.kb"\ngoal enjoy')
    page = visit("picnic", client=client)
    assert "Cannot read more.kb" in page.text
    (draft.parent / "more.kb").write_text("rule twin: if food is cake then enjoy cf 0.5\n")
    assert "Tests passed: 0 of 1" in visit("picnic", client=client).text


def test_the_rule_book_is_the_one_that_the_command_writes(draft, cli):
    assert author_of(draft).get("/picnic/rules/").text == cli("book", draft).out


def test_a_mend_is_seen_in_a_file_other_than_the_one_with_the_error(draft, visit):
    client, more = author_of(draft), draft.with_name("more.kb")
    more.write_text("ask windi: yes/no\n")
    edit(draft, "goal enjoy", 'include "more.kb"\nrule: if windy then enjoy cf -0.1\ngoal enjoy')
    assert "It does not load" in visit("picnic", client=client).text
    more.write_text("ask  windy: yes/no\n")
    assert "It loads" in visit("picnic", client=client).text


def test_it_starts_on_a_broken_file_and_waits_for_a_mend(draft, visit):
    edit(draft, "sky is grey", "sky is gray")
    client = author_of(draft, "rain")
    assert "It does not load" in client.get("/").text
    assert "picnic.kb, line 26" in client.get("/picnic/").text
    assert client.get("/picnic/api").status_code == 503
    edit(draft, "sky is gray", "sky is  grey")
    assert visit("picnic", client=client).question == "outdoors"

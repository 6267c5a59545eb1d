import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import abduce
from abduce.tables.batch import Batch

KB = abduce.loads("""
ask sky: one of clear, dark
ask wind: number 0 to 200
ask signs: any of halo, swallows
infer rain: yes/no
infer gear: any of hat, coat
let gust = wind * 2
goal rain, gear, gust
rule: if sky is dark then rain cf 0.8 and gear is hat cf 0.5
rule: if wind > 40 then rain cf 0.5 and gear is coat
rule: if sky is clear then not rain cf 0.9 and gear is not hat and gear is not coat
""")
TABLE = {"Sky": ["dark", "clear", None], "wind": [50, 3, None], "rain": ["no", "yes", "yes"]}
RESULTS = {
    "rain": [True, False, None],
    "rain.cf": [pytest.approx(0.9), 0.9, 0],
    "gear": ["coat, hat", "none", None],
    "gear.cf": [1, 1, 0],
    "gust": [100, 6, None],
    "gust.cf": [1, 1, 0],
    "notices": [None] * 3,
}


def test_each_kind_of_table_comes_back_as_its_kind():
    assert KB.batch(TABLE) == RESULTS
    assert KB.batch(pl.DataFrame(TABLE)).to_dict(as_series=False) == RESULTS
    frame = pd.DataFrame(TABLE, index=[7, 7, 2])
    for each in (frame, frame.convert_dtypes(), frame.astype("category")):
        found = KB.batch(each)
        assert list(found.index) == [7, 7, 2]
        assert found.astype(object).where(found.notna(), None).to_dict("list") == RESULTS


def test_types_do_not_depend_on_the_rows():
    frame = pl.DataFrame(TABLE)
    assert KB.batch(frame.head(0)).schema == KB.batch(frame.tail(1)).schema == KB.batch(frame).schema


def test_an_index_named_after_a_question_answers_it():
    for index in ("Sky", ["wind", "Sky"]):
        assert list(KB.batch(pd.DataFrame(TABLE).set_index(index))["rain.cf"]) == RESULTS["rain.cf"]


def test_contexts_nest_as_in_a_case_file():
    kb = abduce.loads("""
        context house  context pet in house  ask legs of pet: whole number
        let total = sum house (sum pet (legs))  goal total""")
    houses = [[{"pet": [{"legs": 4}, {"legs": 2}]}, {"pet": [{"legs": 8}]}], [], None, [{"pet": []}]]
    frame = pl.DataFrame({"house": houses})
    assert kb.batch({"house": houses})["total"] == kb.batch(frame)["total"].to_list() == [14, 0, None, 0]
    assert list(kb.batch(frame.to_pandas())["total"].fillna(-1)) == [14, 0, -1, 0]
    with pytest.raises(abduce.AbduceError, match=r"row 2, column `house\[1\].pet\[1\].legs`"):
        kb.batch({"house": [0, [{"pet": [{"legs": "many"}]}]]})


def test_a_masked_or_missing_number_is_unknown():
    assert KB.batch({"wind": [1, pd.NA], "wind.cf": [pd.NA, 1]})["gust"] == [2, None]
    assert KB.batch({"wind": np.ma.array([1, 2], mask=[False, True])})["gust"] == [2, None]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([{"sky": "dark"}], "not list"),
        (pl.LazyFrame(TABLE), "not LazyFrame"),
        ({"sky": "dark"}, "use `kb.run`"),
        ({"sky": ["dark"], "wind": [1, 2]}, "`wind` has 2 cells"),
        ({"skies": ["dark"]}, "no column is named after a question"),
        ({"sky": ["dark"], "SKY": ["dark"]}, "mean the same"),
        ({"sky": ["dark"], "wind.cf": [1]}, "needs a column `wind`"),
        ({"wind": [1, True]}, "row 2, column `wind`"),
        ({"wind": [1, 200.5]}, "row 2, column `wind`: `200.5` is out of range"),
        ({"sky": ["dark 0.5"], "sky.cf": [0.5]}, "two ways"),
        ({"wind": [5], "wind.cf": [80]}, "column `wind.cf`: a certainty goes from -1 to 1"),
        ({"wind": [5], "wind.cf": ["?"]}, "column `wind.cf`: `.` is not a certainty"),
        ({"wind": [-5], "wind.cf": [0.5]}, "column `wind`: `-5` is out of range"),
        ({"wind": np.array([5], "timedelta64[ns]")}, "`nanoseconds` should not follow"),
    ],
)
def test_refusals(table, message):
    with pytest.raises(abduce.AbduceError, match=message):
        KB.batch(table)


def test_an_empty_cell_makes_no_instance():
    kb = abduce.loads("""
        context pet  ask legs of pet: whole number  let heavy of pet = legs > 2
        let total = sum pet (legs)  goal total, heavy""")
    found = kb.batch({"pet[1].legs": [4, 4, 2], "pet[2].legs": [2, None, "unknown"]})
    assert (found["total"], found["pet[2].heavy"]) == ([6, 4, None], [False, None, None])
    assert found["pet[2].heavy.cf"] == [1, None, 0]
    with pytest.raises(abduce.AbduceError, match="row 1: pet is 1, but"):
        kb.batch({"pet": [1], "pet[2].legs": [2]})


def test_rows_without_notices_are_not_run_singly(monkeypatch):
    kb = abduce.loads("""
        ask a: number  ask b: number  infer c: number 0 to 9  infer d: one of x, y  goal c, d
        rule: if a > 0 then c = a / b and d is x cf 0.5 and d is y cf 0.5""")
    run, inquiry = [], Batch.inquiry
    monkeypatch.setattr(
        Batch, "inquiry", lambda self, chunk, row: run.append(row) or inquiry(self, chunk, row)
    )
    found = kb.batch({"a": [1, 1, None, 50, 1, 1], "b": [1, None, 1, 1, 0, 0]})
    assert sorted(run) == [3, 4]
    assert [notice and notice[:3] for notice in found["notices"]] == ["tie", "tie", None, "ari", "ari", "ari"]


def test_a_division_that_is_guarded_needs_no_single_run(monkeypatch):
    kb = abduce.loads("""
        ask a: number  ask b: number  infer c: number  let d = (if b = 0 then 0 else a / b)  goal c, d
        rule: if b > 0 then c = a / b""")
    monkeypatch.delattr(Batch, "inquiry")
    found = kb.batch({"a": [1, 1], "b": [0, 2]})
    assert (found["c"], found["d"]) == ([None, 0.5], [0, 0.5])


def test_a_long_chain_keeps_few_columns_alive():
    links = "".join(f"infer v{i + 1}: yes/no rule: if v{i} then v{i + 1} " for i in range(200))
    kb, table = abduce.loads(f"ask v0: yes/no {links} goal v200"), {"v0": np.linspace(0.5, 1, 10_000)}
    tracemalloc.start()
    found = kb.batch(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["v200.cf"] == table["v0"].tolist()
    assert peak < 100 * table["v0"].nbytes


def test_a_dict_needs_neither_polars_nor_pandas():
    program = """
import sys; sys.modules.update(polars=None, pandas=None)
import abduce
print(abduce.loads("ask a: number let b = a + 1 goal b").batch({"a": ["1"]})["b"])"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[2.0]\n"


def test_a_dask_frame_is_run_lazily_and_a_bad_cell_is_named_by_its_label():
    dd = pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame({"sky": ["dark"] * 7 + ["drak", "clear"]}, index=range(101, 110))
    results = KB.batch(dd.from_pandas(frame, npartitions=3), goals=["rain"])
    assert list(results.columns) == ["rain", "rain.cf", "notices"]
    assert results.partitions[0].compute()["rain.cf"].to_dict() == {101: 0.8, 102: 0.8, 103: 0.8}
    with pytest.raises(abduce.AbduceError, match="index 108 of partition 2, column `sky`"):
        results.compute()
    with pytest.raises(abduce.AbduceError, match="index 108, column `sky`"):
        KB.batch(frame)


HEATING = "context room  ask cold: yes/no  infer heat of room: yes/no  goal heat  rule: if cold then heat"


def test_every_counted_instance_has_results():
    dd, kb = pytest.importorskip("dask.dataframe"), abduce.loads(HEATING)
    table = {"room": [1, 3], "cold": ["yes", "yes"]}
    assert kb.batch(table)["room[3].heat"] == [None, True]
    found = kb.batch(dd.from_pandas(pd.DataFrame(table), npartitions=2)).compute()
    assert list(found["room[3].heat"].fillna(False)) == [False, True]
    assert kb.batch({"room": [[{}, {}]], "cold": [True]})["room[2].heat"] == [True]


def test_a_cell_that_says_unknown_keeps_its_instance():
    kb = abduce.loads("context room  ask fire of room: yes/no  let safe = every room (not fire)  goal safe")
    cells = ["", " ", None, "N/A", "?", "unknown"]
    assert kb.batch({"room[1].fire": ["no"] * 6, "room[2].fire": cells})["safe"] == [True] * 3 + [None] * 3


def test_assumptions_are_named_in_the_last_column():
    kb = abduce.loads("ask weight: number default 70  let dose = weight * 10  goal dose")
    assert list(kb.batch({"weight": [12, None]}).items())[-1] == ("assumed", [None, "weight"])


def test_a_narrow_float_is_the_number_that_it_shows():
    kb = abduce.loads("ask heat: number  let fever = heat >= 37.3  goal fever")
    narrow = np.array([37.3, 37.2], np.float32)
    for column in (narrow, np.ma.array(narrow), pl.Series(narrow), pd.Series(narrow, dtype="Float32")):
        assert kb.batch({"heat": column})["fever"] == [True, False]


def test_dask_on_two_worker_processes():
    distributed, dd = pytest.importorskip("distributed"), pytest.importorskip("dask.dataframe")
    table = dd.from_pandas(pd.DataFrame({"sky": ["dark", "clear"] * 20, "wind": range(40)}), npartitions=4)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        found = KB.batch(table).compute()
        assert len(client.nthreads()) == 2
    assert list(found["rain"]) == [True, False] * 20
    assert list(found["gust"]) == list(range(0, 80, 2))


@pytest.mark.parametrize(
    "exception",
    [
        "infer s: number by sum\nrule: if n > 4 and e then s = 3\nlet h = s > 2",
        "infer s: number by sum\nrule: if n > 4 and e then s = 3\ninfer h: yes/no\nrule: if s > 2 then h",
        "infer h: yes/no\ntable h: yes 0.3\ntable e caused by h 0.9 leak 0.1",
    ],
)
def test_an_exception_can_read_what_its_rules_or_tables_read(exception):
    kb = abduce.loads(f"""
        ask n: number
        ask e: yes/no
        ask i: yes/no
        infer g: yes/no
        goal g
        rule: if i unless h then g
        {exception}
    """)
    results = kb.batch({"n": [5, 5, 5], "e": [True, None, False], "i": [True] * 3})
    assert list(results["g"]) == [None, None, True]

from dqchat.engine.experiments.tables import ResultTable

TABLE = ResultTable("Scores", ["name", "reward"], [["=1+1", "-3.5"], ["a|b\x1b[1m", "@x"]], ["<b>seed</b>"])


def test_values_stay_text_in_every_form():
    assert TABLE.to_csv() == "name,reward\n'=1+1,-3.5\na|b [1m,'@x\n"
    assert TABLE.to_markdown().splitlines()[5:] == [r"| a\|b \[1m | @x |", "", r"\<b\>seed\</b\>"]
    assert TABLE.to_text().splitlines()[2:6] == [
        "name     reward",
        "-------  ------",
        "=1+1     -3.5",
        "a|b [1m  @x",
    ]


def test_csv_has_a_row_for_each_record():
    table = ResultTable(
        "", [], [], records=[{"ci": [-1, 2], "data": {"folder": "+x"}}, {"seed": 3, "ci": None}]
    )
    assert table.to_csv() == "ci.0,ci.1,data.folder,seed\n-1,2,'+x,\n,,,3\n"

"""`dqchat train restaurant` and `dqchat eval`, on a tiny corpus."""

import csv
import json

import pytest

from dqchat.engine.restaurant import runs
from dqchat.engine.restaurant.babi.comparison import make_plan
from dqchat.engine.restaurant.babi.dialogs import KB_FILE, candidates_file, split_file
from dqchat.engine.restaurant.babi.predictions import export_predictions
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.experiments import evaluate
from dqchat.kb.errors import InputError


@pytest.mark.parametrize("model", ["dqmemnn", "memnn", "gmemnn", "qrn"])
def test_every_model_learns_and_only_rdl_copes_with_new_entities(dqchat, model):
    def scores(options):
        record = json.loads(dqchat(f"eval --model {model} --seed 1 --json {options}").stdout)
        return record["per_response"], record["per_dialog"]

    assert scores("--oov") == scores("--no-rdl") == (100, 100)
    assert scores("--oov --no-rdl")[1] == 0


def test_a_model_is_trained_once_for_its_settings_and_data(dqchat, tiny_corpus):
    def trains(options=""):
        return "Training" in dqchat(f"eval --model memnn {options}").stderr

    assert [trains(), trains(), trains("--oov"), trains("--seed 2")] == [True, False, False, True]
    for split, again in ("tst", False), ("trn", True):
        with (tiny_corpus / split_file(5, split)).open("a") as file:
            file.write("\n1 evening\twhich town ?\n")
        assert trains() == again


def test_hops_and_dim_make_another_network(dqchat):
    small, usual = (json.loads(dqchat(f"eval --json {sizes}").stdout) for sizes in ("--hops 1 --dim 8", ""))
    assert [(r["architecture"]["hops"], r["architecture"]["dim"]) for r in (small, usual)] == [
        (1, 8),
        (3, 64),
    ]


def test_other_files_get_neither_the_shipped_model_nor_the_papers_figure(dqchat):
    result = dqchat("eval --task 1 --json")
    record = json.loads(result.stdout)
    assert "Training" in result.stderr
    assert (record["per_dialog"], record["paper"], record["data"]["official"]) == (100, None, False)
    assert "aper" not in dqchat("eval --task 1").stdout


def test_the_permuted_corpus_has_an_oov_split_where_its_file_is(dqchat, tiny_corpus):
    (tiny_corpus / KB_FILE).unlink()
    for path in tiny_corpus.glob("*task5*"):
        path.write_text(path.read_text("utf-8").replace("which town ?", "which town ?|where ?"), "utf-8")
    records = json.loads(dqchat("eval --corpus permuted --task all --json").stdout)
    assert [(record["oov"], record["per_dialog"]) for record in records] == [(False, 100), (True, 100)]
    (tiny_corpus / split_file(5, "tst-OOV")).unlink()
    assert len(json.loads(dqchat("eval --corpus permuted --task all --json").stdout)) == 1
    (tiny_corpus / candidates_file(5)).unlink()
    for options in "", "--no-rdl":
        with pytest.raises(InputError, match="add --corpus permuted"):
            dqchat(f"eval {options}")


def test_a_model_without_delexicalization_shows_what_it_saw(tiny_corpus):
    result = evaluate(runs.Run(Corpus("babi", tiny_corpus), rdl=False), oov=True)
    assert "dinner in <unk> town" in result.step(0, 2).memories


def test_an_export_holds_what_each_decision_shows_alone(tiny_corpus, tmp_path):
    result = evaluate(runs.Run(Corpus("babi", tiny_corpus)))
    export_predictions(result, tmp_path / "p.jsonl")
    lines = list(map(json.loads, (tmp_path / "p.jsonl").read_text("utf-8").splitlines()))[1:]
    for line in lines:
        step = result.step(line["dialog"] - 1, line["response"] - 1)
        assert (line["probability"], line["memories"]) == (
            pytest.approx(step.probability, abs=1e-4),
            [*step.memories],
        )
        assert line["attention"] == [pytest.approx(hop, abs=1e-3) for hop in step.attention]
    assert len(lines) == 12


def test_interrupted_training_is_not_cached(tiny_corpus):
    def interrupt(report):
        if report.training.dev:
            raise KeyboardInterrupt

    run = runs.Run(Corpus("babi", tiny_corpus), model="memnn")
    with pytest.raises(KeyboardInterrupt):
        runs.trained_checkpoint(run, interrupt)
    assert not list(run.checkpoint_path().parent.iterdir())


def test_ctrl_c_keeps_the_best_checkpoint_so_far(dqchat, tmp_path, monkeypatch):
    def report(label, done, training):
        if training.epoch == 2:
            raise KeyboardInterrupt
        return original(label, done, training)

    original = runs.Report
    monkeypatch.setattr(runs, "Report", report)
    result = dqchat("train restaurant --out kept.safetensors --seed 7")
    assert result.exit_code == 130
    assert "kept.safetensors" in result.stderr
    assert load_checkpoint(tmp_path / "kept.safetensors").card.seed == 7


def test_training_is_repeatable_and_overwrites_nothing_unasked(dqchat, tmp_path):
    first, second = (json.loads(dqchat("train restaurant --json").stdout)["checkpoint"] for _ in range(2))
    assert first != second
    assert (tmp_path / first).read_bytes() == (tmp_path / second).read_bytes()


@pytest.mark.parametrize("options", ["", "--no-rdl"])
def test_templates_are_rebuilt_and_exports_carry_the_settings(dqchat, tmp_path, options):
    dqchat(f"train restaurant --task 3 --seed 4 --no-templates --out own {options}")
    assert load_checkpoint(tmp_path / "own").templates is None
    dqchat("eval --checkpoint own --export t.csv --export t.md --export p.jsonl")
    (row,) = csv.DictReader((tmp_path / "t.csv").read_text().splitlines())
    assert (row["task"], row["seed"], row["per_dialog"], len(row["data.sha256"])) == ("3", "4", "100.0", 64)
    assert "| T3 | 100 (100) |" in (tmp_path / "t.md").read_text()
    head, *responses = map(json.loads, (tmp_path / "p.jsonl").read_text().splitlines())
    assert head["responses"] == len(responses) == 12
    assert responses[2]["said"] == responses[2]["expected"][0]
    assert [sum(hop) for hop in responses[2]["attention"]] == pytest.approx([1, 1, 1], abs=1e-3)


def test_table_2_has_the_papers_layout(public_data):
    plan = make_plan(Corpus("babi", public_data / "dialog-bAbI-tasks"), model="all")
    assert "30 of 35" in plan.estimate()
    record = {"per_dialog": 0, "seed": 0, "version": "1", "recipe": None, "data": {"official": True}}
    table, places = plan.table(
        {cell: record | {"per_response": 10 * cell.run.task} for cell in plan.cells[:-1]}
    )
    assert table.columns[:7] == ["Task", "QRN", "MemNN", "GMemNN", "HCN", "DQMemNN", "DQMemNN+RDL"]
    assert table.rows[10] == ["Average", *["30.0 (0.0)"] * 7]
    assert table.rows[21][1:5] == ["67.8 (-)", "65.5 (0.0)", "66.7 (0.0)", "100 (100)"]
    assert table.rows[22][-1] == ""  # an average waits for all its cells
    assert sorted(places.values(), key=plan.cells.index) == plan.cells
    assert (places[20, 2].run.task, places[20, 2].run.system, places[20, 2].oov) == (5, "MemNN", True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval --task 6 --oov", "no OOV split"),
        ("eval --task 6", "task6-dstc2-.*cannot read"),
        ("eval --corpus builtin --model qrn", "built-in corpus has"),
        ("eval --corpus permuted", "not the permuted corpus"),
        ("eval --corpus permuted --task 2", "task 5 only"),
        ("eval --data nowhere", "no such folder"),
        ("eval --model all --no-rdl", "--model all sets"),
        ("eval --task all --export p.jsonl", "one task and one model"),
        ("eval --export p.xlsx", "must end in"),
        (f"eval --checkpoint corpus/{KB_FILE}", "not a dqchat network checkpoint"),
        ("eval --checkpoint SHIPPED --corpus builtin", "trained on the babi corpus"),
        ("eval --checkpoint SHIPPED --task 6", "another corpus"),
        ("eval --checkpoint SHIPPED --model qrn", "with model dqmemnn, not qrn"),
        ("eval --model qrn --hops 2", "is for memory networks"),
        ("eval --dim 0", "--dim goes from 1"),
        ("eval --model qrn,qrn", "named twice"),
        ("eval --model lstm", "no model 'lstm'; choose from dqmemnn"),
        ("eval --model qrn,memnn --checkpoint SHIPPED", "put its path in the list"),
        ("train restaurant --device abacus", "'abacus' cannot be used"),
    ],
)
def test_mistakes_are_named(dqchat, tmp_path, line, message):
    (tmp_path / "SHIPPED").write_bytes((runs.CHECKPOINTS / "babi-task5.safetensors").read_bytes())
    with pytest.raises(InputError, match=message):
        dqchat(line)


def test_without_the_official_corpus_asking_for_it_is_an_error(dqchat, monkeypatch):
    monkeypatch.delenv("DQCHAT_DATA")
    with pytest.raises(InputError, match="dqchat download"):
        dqchat("eval --corpus babi")

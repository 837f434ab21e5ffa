import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dqchat.engine.experiments.model_sweep import restaurant_sweep
from dqchat.engine.experiments.sweep import Cell, Grid, Sweep, load_sweep, run_sweep
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.kb.errors import InputError
from dqchat.tui.cli import app


def sweep_of(work, fingerprint="a"):
    cells = [Cell({"size": 1}, seed, fingerprint) for seed in range(3)]
    return Sweep(Grid("Title", ["score"], cells, []), [partial(work, seed) for seed in range(3)])


def test_a_sweep_resumes_after_ctrl_c_and_a_torn_line(tmp_path):
    path, calls = tmp_path / "sweep.jsonl", []

    def work(seed):
        calls.append(seed)
        if calls == [0, 1]:
            raise KeyboardInterrupt
        return [{"score": seed}]

    with pytest.raises(KeyboardInterrupt):
        run_sweep(sweep_of(work), path)
    with path.open("a") as file:
        file.write('{"type":"cell","ce')
    assert "2 of 3 cells" in load_sweep(path).notes[-1]
    assert run_sweep(sweep_of(work), path).rows == [["1", "3", "1.00 ± 2.48"]]
    assert calls == [0, 1, 1, 2]
    assert run_sweep(sweep_of(lambda seed: [{"score": 5}], "other data"), path).rows == [
        ["1", "3", "5.00 ± 0.00"]
    ]


def test_another_file_is_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("mine")
    with pytest.raises(InputError, match="not a dqchat sweep"):
        run_sweep(sweep_of(print), path)
    assert path.read_text() == "mine"


def test_a_local_worker_may_die(tmp_path):
    died = tmp_path / "died"

    def work(seed):
        if seed == 1 and not died.exists():
            died.touch()
            os._exit(1)
        return [{"score": seed}]

    assert run_sweep(sweep_of(work), tmp_path / "sweep.jsonl", jobs=2).rows == [["1", "3", "1.00 ± 2.48"]]
    assert died.exists()


def command(line, out):
    return CliRunner().invoke(app, ["sweep", *line.split(), "--out", str(out)], catch_exceptions=False)


def test_a_grid_of_policies_does_not_depend_on_the_workers(tmp_path):
    line = "--policy baseline,tuned --noise 0,0.4 --seeds 2 --dialogs 30 --json"
    alone, shared = (
        json.loads(command(f"{line} --jobs {jobs}", tmp_path / f"{jobs}").stdout) for jobs in (1, 2)
    )
    assert alone == shared
    assert [(row["policy"], row["noise"], row["seeds"]) for row in alone[:2]] == [
        ("baseline", 0, 2),
        ("baseline", 0.4, 2),
    ]
    assert alone[0]["completion"] > alone[1]["completion"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "either networks"),
        ("--task 5 --policy best", "either networks"),
        ("--task 5", "official corpus is not here"),
        ("--noise loud", "--noise takes numbers"),
        ("--noise nan", "from 0 to 1"),
        ("--policy worst", "no policy 'worst'"),
        ("--policy hc --clusters 20", "--clusters needs"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        command(line, tmp_path / "sweep.jsonl")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes on the loopback address, with their own folder and cache."""
    distributed = pytest.importorskip("distributed")
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **loopback) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += [
            "--host=127.0.0.1",
            "--dashboard-address=127.0.0.1:0",
            "--nthreads=2",
            "--no-nanny",
            "--no-dashboard",
        ]
        environment = os.environ | {"XDG_CACHE_HOME": str(elsewhere / "cache")}
        workers = [subprocess.Popen(command, cwd=elsewhere, env=environment) for _ in range(2)]
        try:
            with distributed.Client(local, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_what_one_process_gives(
    cluster, tiny_corpus, tmp_path, monkeypatch
):
    address, workers = cluster
    monkeypatch.chdir(tmp_path)
    corpus = Corpus("babi", tiny_corpus.relative_to(tmp_path))
    plugin = Path("mine.py")  # which the workers never see
    plugin.write_text(
        "from dqchat.engine.restaurant.baselines import memnn\nclass Net(memnn.GatedMemNN): ..."
    )
    sweep = restaurant_sweep(corpus, [5], ["memnn", "mine.py:Net"], 3, rdl=False, recipe="plain")
    plugin.unlink()

    def kill_one(done, total):
        if done == 1:
            workers[0].kill()

    shared = run_sweep(sweep, tmp_path / "cluster.jsonl", scheduler=address, on_progress=kill_one)
    assert workers[0].wait(timeout=10) != 0
    assert len((tmp_path / "cluster.jsonl").read_text().splitlines()) == 2 + 6
    assert json.dumps(shared.records) == json.dumps(run_sweep(sweep, tmp_path / "alone.jsonl").records)
    there, here = (
        {path.name: path.read_bytes() for path in cache.rglob("*.safetensors")}
        for cache in (tmp_path / "elsewhere", Path(os.environ["XDG_CACHE_HOME"]))
    )
    assert len(here) == 6
    assert there == here

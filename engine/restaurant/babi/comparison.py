"""Many runs scored together: some models over some tasks, or the whole of the paper's Table 2."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from dqchat.engine.experiments.intervals import grouped_interval
from dqchat.engine.experiments.tables import ResultTable
from dqchat.engine.registry import Plugin, split_names
from dqchat.engine.restaurant.babi.layouts import COLUMNS, Cell, by_model, by_task, title_of
from dqchat.engine.restaurant.baselines.repliers import PREDICTION_SUFFIXES, read_predictions
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.corpora import HOW_TO_GET, Corpus
from dqchat.engine.restaurant.experiments import Record, Result, evaluate, run_of
from dqchat.engine.restaurant.model import MODELS, ResponseModel
from dqchat.engine.restaurant.runs import Observer, Run, unobserved
from dqchat.kb.errors import InputError

# Rough seconds of one core, for estimates only.
_TRAINING_SECONDS = {1: 15, 2: 20, 3: 50, 4: 15, 5: 75, 6: 220}
_SLOWER = {"qrn": 2, "hcn": 0.2, "paper": 20}
_SCORING_SECONDS = 2

Tallies = Sequence[tuple[int, int]]
Named = str | Path | ResponseModel


@dataclass(frozen=True, slots=True)
class Plan:
    """What `dqchat eval` is to score."""

    cells: Sequence[Cell]
    all_models: bool = False
    fillable_only: bool = True
    _tallies: dict[Cell, Tallies] = field(default_factory=dict, compare=False)

    def evaluate(self, cell: Cell, observer: Observer = unobserved) -> Result:
        """In a list of models, each after the first gets its paired difference from the first."""
        result = evaluate(cell.run, oov=cell.oov, fillable_only=self.fillable_only, observer=observer)
        self._tallies[cell] = result.marks.tallies
        first = next((c for c in self.cells if (c.run.task, c.oov) == (cell.run.task, cell.oov)), cell)
        if first != cell and not self.all_models:
            if first not in self._tallies:
                self.evaluate(first, observer)
            result.record.update(paired_gains(self._tallies[cell], self._tallies[first]))
        return result

    def results(self, observer: Observer = unobserved) -> Iterator[tuple[Cell, Result]]:
        """Each cell in turn. Finished training is cached, so an interrupted plan resumes."""
        for cell in self.cells:
            yield cell, self.evaluate(cell, observer)

    def estimate(self) -> str | None:
        """How much there is to train, in a sentence, if anything."""
        runs = dict.fromkeys(cell.run for cell in self.cells)
        untrained = [run for run in runs if run.needs_training]
        if not untrained and not self.all_models:
            return None
        seconds = _SCORING_SECONDS * len(self.cells) + sum(
            _TRAINING_SECONDS[run.task] * _SLOWER.get(run.plugin.name, 1) * _SLOWER.get(run.recipe, 1)
            for run in untrained
        )
        return (
            f"Runs to train: {len(untrained)} of {len(runs)}. With scoring, about {ceil(seconds / 60)} min "
            "on one core. Each is cached when it ends, so you can stop and resume."
        )

    def table(self, records: Mapping[Cell, Record]) -> tuple[ResultTable, dict[tuple[int, int], Cell]]:
        """The table of the cells scored so far, and the cell behind each (row, column) that has one."""
        columns, rows, places = (by_model if self.all_models else by_task)(self.cells, records)
        title = f"{title_of(self.cells[0].run)}: accuracy per response (per dialog), in percent"
        return ResultTable(title, columns, rows, self._notes(records), list(records.values())), places

    def _notes(self, records: Mapping[Cell, Record]) -> list[str]:
        corpus, notes = self.cells[0].run.corpus, []
        official = [cell.run for cell, record in records.items() if record["data"]["official"]]
        if self.all_models:
            notes.append("Only the last column is trained with augmentation.")
        if any(run.network and "candidates" in run.inputs and run.task in (3, 4) for run in official):
            notes.append("74.9 on task 3 and 57.2 on task 4 are just the share of replies seen in training.")
        if corpus.name == "babi" and len(official) < len(records):
            notes.append("No published figure is shown beside files that are not the official ones.")
        if any("per_response_gain" in record for record in records.values()):
            notes.append("Gains are over the first model, on the same dialogs, with 95% intervals.")
        if not self.fillable_only:
            notes.append("Templates that cannot be filled were left in.")
        if corpus.name == "builtin":
            notes.append(
                f"These figures do not compare with the paper's. For the official corpus, {HOW_TO_GET}."
            )
        for cell, record in list(records.items())[:1]:
            trained = [
                f"{record['recipe']['name']} recipe" if record["recipe"] and not self.all_models else "",
                f"checkpoint {cell.run.checkpoint}" if cell.run.checkpoint else "",
                f"seed {record['seed']}" if record["recipe"] else "",
            ]
            parts = [
                corpus.folder or "generated",
                ", ".join(filter(None, trained)),
                f"dqchat {record['version']}",
            ]
            notes.append(f"Data: {'; '.join(map(str, filter(None, parts)))}.")
        return notes


def paired_gains(ours: Tallies, theirs: Tallies) -> Record:
    """In points, with 95% intervals. The dialog is the unit, since its responses go wrong together."""
    (right, size), (rival, _) = np.array(ours).T, np.array(theirs).T
    measures = {
        "per_response": (right - rival, size),
        "per_dialog": ((right == size).astype(int) - (rival == size), np.ones_like(size)),
    }
    gains: Record = {}
    for measure, (gained, cases) in measures.items():
        gains[f"{measure}_gain"] = 100 * float(gained.sum() / cases.sum())
        gains[f"{measure}_gain_ci"] = grouped_interval(gained.tolist(), cases.tolist())
    return gains


def make_plan(
    corpus: Corpus,
    task: int | str | None = None,
    *,
    oov: bool = False,
    model: str | Sequence[Named] | None = None,
    checkpoint: Path | None = None,
    fillable_only: bool = True,
    **settings: Any,
) -> Plan:
    """The task and the model may be "all". `settings` are a Run's; one left as None is the default."""
    every_task = task == "all" or (task is None and model == "all")
    number = None if task is None or every_task else int(task)
    given = {name: value for name, value in settings.items() if value is not None}
    models = split_names(model) if isinstance(model, str) else list(model or ())
    if model == "all":
        if checkpoint or given.keys() & {"rdl", "recipe"}:
            raise InputError("--model all sets each column's own checkpoint, recipe and delexicalization")
        systems = [Run(corpus, number or 5, *system, **given) for system in COLUMNS.values()]
    elif checkpoint:
        systems = [_checkpoint_run(checkpoint, corpus, 5 if every_task else number, models, given)]
    else:
        systems = runs_of(models or ["dqmemnn"], corpus, number, given)
    if "hops" in given and not any(run.hops for run in systems):
        raise InputError(f"--hops is for memory networks, and {systems[0].system} has none")
    runs = [replace(run, task=each) for each in corpus.tasks for run in systems] if every_task else systems
    for run in runs if oov else ():
        run.require_oov()
    both = "all" in (task, model) and not oov
    cells = [
        Cell(run, split) for run in runs for split in ((False, True) if both and run.has_oov else (oov,))
    ]
    return Plan(
        cells if model == "all" else sorted(cells, key=lambda cell: cell.oov), model == "all", fillable_only
    )


def runs_of(models: Sequence[Named], corpus: Corpus, task: int | None, settings: Record) -> list[Run]:
    """A run for each model, checkpoint and file of predictions. `settings` are for those to be trained."""
    found = [_find(model) for model in models]
    plugins = [model for model in found if isinstance(model, Plugin)]
    trained = {model: load_checkpoint(model, *plugins) for model in found if isinstance(model, Path)}
    task = task or next((run_of(each, corpus, None).task for each in trained.values()), 5)
    return [
        run_of(trained[model], corpus, task)
        if isinstance(model, Path)
        else Run(corpus, task, model.name if model.is_builtin else model, **settings)
        for model in found
    ]


def _find(model: Named) -> Plugin[Any] | Path:
    """A path is a checkpoint's."""
    if isinstance(model, str) and model not in MODELS and (Path(model).suffix or Path(model).is_file()):
        model = Path(model)
    if isinstance(model, Path):
        return read_predictions(model) if model.suffix.lower() in PREDICTION_SUFFIXES else model
    return MODELS.find(model)


def _checkpoint_run(
    path: Path, corpus: Corpus, task: int | None, models: Sequence[Named], given: Record
) -> Run:
    plugins = [plugin for plugin in map(_find, models) if isinstance(plugin, Plugin)]
    if len(models) > 1 or len(plugins) < len(models):
        raise InputError("to compare a checkpoint with other models, put its path in the list of --model")
    run = run_of(load_checkpoint(path, *plugins), corpus, task)
    if plugins and plugins[0] != run.plugin:
        raise InputError(
            f"this checkpoint was trained with model {run.plugin.name}, not {plugins[0].name}", path
        )
    for name, value in given.items():
        if (own := getattr(run, name)) != value:
            raise InputError(f"this checkpoint was trained with {name} {own}, not {value}", path)
    return run

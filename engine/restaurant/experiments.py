"""Scoring a run on a test split."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dqchat.engine.restaurant.babi.published import published
from dqchat.engine.restaurant.checkpoints import Checkpoint, load_checkpoint
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.episodes import Decision, Episode
from dqchat.engine.restaurant.model import Model, use_one_thread
from dqchat.engine.restaurant.runs import (
    Observer,
    Report,
    Run,
    trained_checkpoint,
    unobserved,
)
from dqchat.engine.restaurant.scoring import Accuracy, EvalDialog, mark
from dqchat.engine.restaurant.trace import Step
from dqchat.kb.errors import InputError

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Result:
    run: Run
    oov: bool
    model: Model
    exams: list[EvalDialog]
    marks: Accuracy
    record: Record  # the scores with the data, settings, seed and version behind them, as JSON

    def decisions(self, dialog: int) -> list[tuple[Episode, Decision]]:
        """One for each of a dialog's responses."""
        return [
            (episode, decision) for episode in self.exams[dialog].episodes for decision in episode.decisions
        ]

    def steps(self, dialog: int) -> list[Step]:
        """The attention and ranking behind each of a dialog's responses."""
        fillable_only = not self.record["all_templates"]
        return [
            self.model.explain(*place, fillable_only=fillable_only)[1] for place in self.decisions(dialog)
        ]


def run_of(checkpoint: Checkpoint, corpus: Corpus, task: int | None) -> Run:
    """The run that made a checkpoint, set to score `task`, or else its own."""
    card = checkpoint.card
    checkpoint.require_corpus(corpus.name)
    if corpus.name == "builtin":
        return Run(corpus, task or 5, seed=card.seed)
    if task and (task == 6) != (card.task == 6):
        raise InputError(
            f"this checkpoint is for task {card.task}, and task {task} is another corpus", checkpoint.path
        )
    return Run(
        corpus, task or card.task, checkpoint.architecture.model, bool(card.tags), card.recipe.name, card.seed
    )


def evaluate(
    run: Run,
    *,
    oov: bool = False,
    checkpoint: Path | None = None,
    fillable_only: bool = True,
    observer: Observer = unobserved,
) -> Result:
    """Score a checkpoint of your own, or else the run's, which is trained first if need be."""
    if oov and not run.has_oov:
        raise InputError(f"{'task 6' if run.task == 6 else 'the permuted corpus'} has no OOV split")
    use_one_thread()
    split = "tst-OOV" if oov else "tst"
    digest = None if run.corpus.name == "builtin" else run.data_digest([split])
    trained = load_checkpoint(checkpoint or trained_checkpoint(run, observer))
    run = run_of(trained, run.corpus, run.task)
    label = f"Scoring {run.system} on task {run.task}{' OOV' if oov else ''}"
    observer(Report(label, 0))
    if run.corpus.name == "builtin":
        from dqchat.engine.restaurant.chat.learning.builtin import builtin_exams

        model = trained.model()
        exams = builtin_exams(run.task, split, model, run.corpus.folder)
    else:
        model, exams = run.source.model(trained), run.source.exams(split, trained.card.tags)
    marks = mark(
        model, exams, fillable_only=fillable_only, on_progress=lambda done: observer(Report(label, done))
    )
    paper = published(run.system, run.task, oov) if run.corpus.name == "babi" else None
    record = {
        "corpus": run.corpus.name,
        "task": run.task,
        "oov": oov,
        "model": run.model,
        "rdl": run.rdl,
        "dialogs": len(exams),
        "responses": marks.responses,
        "per_response": marks.per_response,
        "per_dialog": marks.per_dialog,
        "paper": paper and paper._asdict(),
        "all_templates": not fillable_only,
        "data": {"folder": run.corpus.folder and str(run.corpus.folder), "sha256": digest},
        "checkpoint": trained.path.name,
        "architecture": asdict(trained.architecture),
        "recipe": asdict(trained.card.recipe),
        "seed": trained.card.seed,
        "version": version("dqchat"),
    }
    return Result(run, oov, model, exams, marks, record)

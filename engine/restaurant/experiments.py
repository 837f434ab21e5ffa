"""Scoring a run on a test split."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

from dqchat.engine.experiments.intervals import grouped_interval, percent_interval
from dqchat.engine.restaurant.babi.acts import act_of
from dqchat.engine.restaurant.babi.delexicalizer import sources_of
from dqchat.engine.restaurant.babi.published import Accuracy as Published
from dqchat.engine.restaurant.babi.published import published
from dqchat.engine.restaurant.baselines.repliers import FunctionModel, Predictions, Verbatim, plain_step
from dqchat.engine.restaurant.checkpoints import Checkpoint, load_checkpoint
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.entities import Sentence
from dqchat.engine.restaurant.episodes import Decision, Episode
from dqchat.engine.restaurant.model import Model, use_one_thread
from dqchat.engine.restaurant.runs import Observer, Report, Run, trained_checkpoint, unobserved
from dqchat.engine.restaurant.scoring import Accuracy, Decider, EvalDialog, mark
from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.kb.errors import InputError

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Result:
    run: Run
    oov: bool
    model: Decider
    eval_dialogs: list[EvalDialog]
    marks: Accuracy
    record: Record  # the scores with the data, settings, seed and version behind them, as JSON

    def decisions(self, dialog: int) -> list[tuple[Episode, Decision]]:
        """One for each of a dialog's responses."""
        return [
            (episode, decision)
            for episode in self.eval_dialogs[dialog].episodes
            for decision in episode.decisions
        ]

    def step(self, dialog: int, response: int) -> Step:
        """The attention and ranking behind a response."""
        place = self.decisions(dialog)[response]
        if isinstance(self.model, Model):
            return self.model.explain(*place, fillable_only=not self.record["all_templates"])[1]
        return plain_step(*place, self.marks.answers[dialog][response].choice)

    def trace(self, dialog: int, response: int) -> MemoryTrace:
        """A response as the chat's panes show one."""
        eval_dialog, (episode, decision) = self.eval_dialogs[dialog], self.decisions(dialog)[response]
        sources = (
            eval_dialog.sources[eval_dialog.episodes.index(episode)]
            if eval_dialog.sources
            else sources_of(eval_dialog.dialog)
        )
        return MemoryTrace(
            self.as_seen(decision.query),
            episode.known_entities(decision),
            (self.step(dialog, response),),
            {},
            sources=tuple(sources[: decision.visible]),
        )

    def steps(self, dialog: int) -> list[Step]:
        return [self.step(dialog, response) for response in range(len(self.marks.answers[dialog]))]

    def as_seen(self, sentence: Sentence) -> str:
        """A query or a memory as the model got it."""
        return (
            self.model.vocabulary.as_seen(sentence) if isinstance(self.model, Model) else " ".join(sentence)
        )


def run_of(checkpoint: Checkpoint, corpus: Corpus, task: int | None) -> Run:
    """The run that made a checkpoint, set to score `task`, or else its own."""
    card = checkpoint.card
    checkpoint.require_corpus(corpus.name)
    if corpus.name == "builtin":
        return Run(corpus, task or 5, seed=card.seed, checkpoint=checkpoint.path)
    if task and (task == 6) != (card.task == 6):
        raise InputError(
            f"this checkpoint is for task {card.task}, and task {task} is another corpus", checkpoint.path
        )
    plugin, sizes = checkpoint.plugin, (checkpoint.architecture.hops, checkpoint.architecture.dim)
    model = plugin.name if plugin.is_builtin else plugin
    training = bool(card.tags), card.recipe.name, card.seed
    return Run(corpus, task or card.task, model, *training, *sizes, checkpoint.path)


def paper_figure(run: Run, oov: bool) -> Published | None:
    """The published figure, if there is one for this model on these very files."""
    figure = published(run.system, run.task, oov) if run.plugin.is_builtin else None
    return figure if figure and is_official(run, oov, *run.inputs) else None


def is_official(run: Run, oov: bool, *inputs: str) -> bool:
    return run.corpus.name == "babi" and run.source.is_official("trn", "dev", _split(oov), *inputs)


def _split(oov: bool) -> str:
    return "tst-OOV" if oov else "tst"


def evaluate(
    run: Run,
    *,
    oov: bool = False,
    checkpoint: Path | None = None,
    fillable_only: bool = True,
    observer: Observer = unobserved,
) -> Result:
    """Score a checkpoint of your own, or else the run's model, which is trained first if need be."""
    if oov:
        run.require_oov()
    use_one_thread()
    if checkpoint := checkpoint or run.checkpoint:
        run = run_of(load_checkpoint(checkpoint, run.plugin), run.corpus, run.task)
    digest = None if run.corpus.name == "builtin" else run.data_digest([_split(oov)])
    trained = load_checkpoint(trained_checkpoint(run, observer), run.plugin) if run.network else None
    label = f"Scoring {run.system} on task {run.task}{' OOV' if oov else ''}"
    observer(Report(label, 0))
    model, eval_dialogs = _prepare(run, trained, oov)
    marks = mark(
        model,
        eval_dialogs,
        fillable_only=fillable_only,
        on_progress=lambda done: observer(Report(label, done)),
    )
    paper = paper_figure(run, oov)
    record = {
        "corpus": run.corpus.name,
        "task": run.task,
        "oov": oov,
        "model": run.plugin.name,
        "rdl": run.rdl,
        "dialogs": len(eval_dialogs),
        "responses": marks.responses,
        "per_response": marks.per_response,
        "per_response_ci": grouped_interval(*zip(*marks.tallies, strict=True)),
        "per_dialog": marks.per_dialog,
        "per_dialog_ci": list(
            percent_interval(sum(right == size for right, size in marks.tallies), len(eval_dialogs))
        ),
        **({"per_act": _per_act(eval_dialogs, marks)} if run.task == 6 else {}),
        "paper": paper and paper._asdict(),
        "all_templates": not fillable_only,
        "data": {
            "folder": run.corpus.folder and str(run.corpus.folder),
            "sha256": digest,
            "official": is_official(run, oov, *run.inputs),
        },
        "checkpoint": trained and trained.path.name,
        "architecture": trained and asdict(trained.architecture),
        "recipe": trained and asdict(trained.card.recipe),
        "seed": trained and trained.card.seed,
        "version": version("dqchat"),
    }
    return Result(run, oov, model, eval_dialogs, marks, record)


def _prepare(run: Run, trained: Checkpoint | None, oov: bool) -> tuple[Decider, list[EvalDialog]]:
    """The model, and the split in the form that it reads."""
    if trained and run.corpus.name == "builtin":
        from dqchat.engine.restaurant.chat.learning.evaluation import builtin_eval_dialogs

        model = trained.model()
        return model, builtin_eval_dialogs(run.task, _split(oov), model, run.corpus.folder)
    if trained:
        model, reader = run.source.load(trained)
        return model, run.source.eval_dialogs(_split(oov), reader)
    eval_dialogs = run.source.eval_dialogs(_split(oov), Verbatim())
    if isinstance(predictions := run.plugin.load(), Predictions):
        predictions.require_split(run.task, oov)
        return predictions, eval_dialogs
    return FunctionModel(run.plugin, run.source.candidates()), eval_dialogs


def _per_act(eval_dialogs: list[EvalDialog], marks: Accuracy) -> float:
    """The share of responses with the right act, whatever their wording and values."""
    pairs = zip(
        chain(*(eval_dialog.questions for eval_dialog in eval_dialogs)), chain(*marks.answers), strict=True
    )
    return 100 * fmean(
        answer.right or act_of(answer.said) == act_of(question.expected[0]) for question, answer in pairs
    )

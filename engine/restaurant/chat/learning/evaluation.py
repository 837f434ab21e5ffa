"""The built-in corpus and a domain's own, as dialogs to score a model on and as files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dqchat.engine.restaurant.babi.dialogs import KB_FILE, split_file, write_dialogs, write_facts
from dqchat.engine.restaurant.chat.files import load_catalog, require_fit, trained_path
from dqchat.engine.restaurant.chat.format1 import new_memory
from dqchat.engine.restaurant.chat.generation.corpus import DIALOGS, SPLITS, TASKS, DialogGenerator
from dqchat.engine.restaurant.chat.learning.replay import OwnDialogs
from dqchat.engine.restaurant.chat.memory import Setting
from dqchat.engine.restaurant.chat.recording import Recording, row_facts
from dqchat.engine.restaurant.chat.replies import Replies
from dqchat.engine.restaurant.chat.templates import templates_for
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.model import Model, use_one_thread
from dqchat.engine.restaurant.scoring import Accuracy, EvalDialog, Question, mark
from dqchat.kb.domain import RESTAURANT, load_domain_file
from dqchat.kb.loading import open_catalog
from dqchat.kb.search import Catalog


def setting_of(model: Model, catalog: Catalog) -> Setting:
    return Setting(catalog, model.vocabulary.words, model.candidates.templates)


def generated_eval_dialogs(setting: Setting, task: int, split: str, count: int = DIALOGS) -> list[EvalDialog]:
    """Each turn comes with its true reading, so these measure the network apart from the reader."""
    return list(map(_exam, _generated(setting, task, split, count, 0)))


def builtin_eval_dialogs(task: int, split: str, model: Model, folder: Path | None = None) -> list[EvalDialog]:
    """A split of the corpus: as generated, or from a folder that `dqchat generate` wrote."""
    if folder is None:
        return generated_eval_dialogs(setting_of(model, open_catalog(RESTAURANT)), task, split)
    setting = setting_of(model, load_catalog(load_domain_file(RESTAURANT), folder / KB_FILE))
    return list(map(_exam, OwnDialogs([folder / split_file(task, split)]).played(setting)))


def evaluate_domain(folder: Path, *, dialogs: Sequence[Path] = (), count: int = DIALOGS) -> Accuracy:
    """Score a domain's model on the given dialog files, or else on generated dialogs about unseen values."""
    use_one_thread()
    catalog, trained = open_catalog(folder), load_checkpoint(trained_path(folder))
    trained.require_corpus("domain")
    require_fit(trained.card, catalog.domain, folder)
    setting = setting_of(model := trained.model(), catalog)
    if dialogs:
        return mark(model, list(map(_exam, OwnDialogs(dialogs).played(setting))))
    return mark(model, generated_eval_dialogs(setting, 5, "tst-OOV", count))


def corpus_files(out: Path) -> list[Path]:
    return [out / KB_FILE, *(out / split_file(task, split) for task in TASKS for split in SPLITS)]


def write_corpus(out: Path, folder: Path = RESTAURANT, *, count: int = DIALOGS, seed: int = 0) -> None:
    """Write tasks 1-5 with all their splits, and the KB, under bAbI's file names."""
    catalog = open_catalog(folder)
    setting = Setting(catalog, (), templates_for(catalog.domain))
    write_facts(out / KB_FILE, (fact for row in range(len(catalog)) for fact in row_facts(catalog, row)))
    for task in TASKS:
        for split in SPLITS:
            dialogs = (tuple(played.lines) for played in _generated(setting, task, split, count, seed))
            write_dialogs(out / split_file(task, split), dialogs)


def _generated(setting: Setting, task: int, split: str, count: int, seed: int) -> Iterator[Recording]:
    generator = DialogGenerator(setting.catalog, split, f"{task} {seed}")
    replies = Replies(setting.catalog, setting.templates)
    return (generator.play(Recording(new_memory(setting), replies), task) for _ in range(count))


def _exam(played: Recording) -> EvalDialog:
    questions = [Question((expected,), say) for expected, say in played.responses]
    return EvalDialog(played.episodes, questions, tuple(played.lines), played.sources)

from datetime import date

import pytest
from typer.testing import CliRunner

from dqchat.engine.media.acts import Context, inform, utterance
from dqchat.engine.media.understanding import load_understanding
from dqchat.engine.media.understanding.corpus import Corpus
from dqchat.engine.media.understanding.model import load_model, model_path
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.errors import InputError
from dqchat.tui.cli import app


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_the_shipped_weights_were_trained_on_the_shipped_words(lang):
    assert load_model(model_path(CHECKPOINTS, lang)).vocabulary == Corpus(lang, seed=0).vocabulary


def test_the_command_trains_a_model_that_understands(tmp_path):
    options = ["train", "understanding", "--lang", "en", "--turns", "3000", "--out", str(tmp_path)]
    assert CliRunner().invoke(app, options).exit_code == 0
    understanding = load_understanding("en", ("Ystad",), (), tmp_path)
    heard = understanding.understand([("a hotel in Ystad for 2 people", 1.0)], Context(date(2027, 3, 10)))
    assert heard[0][0] == utterance(inform("city", "Ystad"), inform("guests", 2))


def test_a_damaged_model_is_named(tmp_path):
    path = model_path(tmp_path, "en")
    path.write_bytes(model_path(CHECKPOINTS, "en").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        load_model(path)

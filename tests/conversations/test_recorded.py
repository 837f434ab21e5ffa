"""With `asked`, the agent holds just what `eval tables` reads from the same recorded turns."""

from itertools import islice

import pytest

from dqchat.engine.media.agent import load_table
from dqchat.engine.understanding.scoring import (
    INDEX_FILE,
    TODAY,
    Listing,
    read_json,
    read_tables,
    score_dialog,
)


@pytest.mark.slow
def test_the_constraints_are_those_that_are_scored(public_data):
    folder, turns = public_data / "tables" / "train", 0
    index = read_json(folder / INDEX_FILE, dict[str, Listing], lines=False)
    for name, catalog, dialogs in islice(read_tables(folder), 0, None, 2):
        listing = index[name]
        agent = load_table(
            folder / f"{name}.csv", today=TODAY, name=listing.name or "", search=listing.search
        )
        for dialog in dialogs[:12]:
            agent.reset()
            for record in score_dialog(agent.reader, name, catalog, dialog).turns:
                trace = agent.respond(record.request.text, tuple(record.request.asked)).trace
                assert trace.outcome.query.constraints == record.held, record.request
                turns += 1
    assert turns > 200

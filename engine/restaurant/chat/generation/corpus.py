"""The splits of a generated corpus. Its OOV split is about values that no other split has."""

from collections.abc import Sequence

from dqchat.engine.restaurant.babi.dialogs import Dialog
from dqchat.engine.restaurant.chat.generation.policy import ScriptedPolicy
from dqchat.engine.restaurant.chat.templates import templates_for
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.kb.catalog import Catalog

SPLITS = ("trn", "dev", "tst", "tst-OOV")
DIALOGS = 1_000
_FEWEST_VALUES = 5  # a column with fewer keeps them all
_FEWEST_ROWS = 20
_MOST_ROWS = 5_000  # more teach nothing new, since the network sees no values


def part_for(catalog: Catalog, split: str) -> Catalog:
    """The rows that a split talks about: every fourth value of each large category is kept for OOV."""
    rows = range(min(len(catalog), _MOST_ROWS))
    held_out: list[list[bool]] = []
    for key, slot in catalog.domain.search.items():
        values = list(dict.fromkeys(filter(None, catalog.cells[key][: len(rows)])))
        if slot.kind == "category" and len(values) >= _FEWEST_VALUES and len(held_out) < 2:
            unseen = set(values[3::4])
            held_out.append([catalog.cells[key][row] in unseen for row in rows])
    held_out = held_out or [[row % 4 == 3 for row in rows]]
    chosen: Sequence[int] = [row for row in rows if not any(column[row] for column in held_out)]
    if split == "tst-OOV":
        chosen = [row for row in rows if all(column[row] for column in held_out)]
        if len(chosen) < _FEWEST_ROWS:
            chosen = [row for row in rows if any(column[row] for column in held_out)]
    return catalog.subset(chosen or rows)


def generator_for(catalog: Catalog, split: str, seed: int | str) -> ScriptedPolicy:
    """No two splits share a random stream."""
    return ScriptedPolicy(
        Wording(catalog, templates_for(catalog.domain)), part_for(catalog, split), f"{split} {seed}"
    )


def generate(
    catalog: Catalog, task: int, split: str, count: int = DIALOGS, seed: int = 0, *, messy: bool = False
) -> list[Dialog]:
    generator = generator_for(catalog, split, f"{task} {seed}")
    return [generator.dialog(task, messy=messy) for _ in range(count)]

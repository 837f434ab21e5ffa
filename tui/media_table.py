"""The hotel policies' results as a table, for the shell, the workbench and exports."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dqchat.engine.experiments.tables import ResultTable

if TYPE_CHECKING:
    from dqchat.engine.media.evaluation import Evaluation

# Table 1 of Pinault and Lefèvre: completion and reward.
PAPER = {"baseline": "72.0 / 7.8", "hc": "78.9 / 8.7", "cluster": "80.3 / 9.2"}


def table_one(results: "Sequence[Evaluation]") -> ResultTable:
    from dqchat.engine.media.evaluation import compare

    records, world = compare(results), results[0].world
    first = records[0]
    one_noise = all(record["noise"] == first["noise"] for record in records)
    columns = {
        "Policy": [record["policy"] for record in records],
        "Completion %": [interval(record, "completion", 1) for record in records],
        "Reward": [interval(record, "reward", 2) for record in records],
        "Turns": [f"{record['turns']:.1f}" for record in records],
    }
    notes = [f"Seed {first['seed']}; dqchat {first['version']}."]
    if not one_noise:
        columns["Noise"] = [f"{record['noise']:g}" for record in records]
    elif records[1:]:
        columns["Gain on the first"] = ["", *(interval(record, "reward_gain", 2) for record in records[1:])]
    if (
        one_noise
        and world.catalog.domain.ontology
        and (first["user"], first["errors"]) == ("agenda", "concepts")
    ):
        papers = ", ".join(f"{name} {figures}" for name, figures in PAPER.items())
        notes.insert(0, f"The paper has {papers}. The simulator is ours, so only the order compares.")
    else:
        notes.insert(0, f"Table {first['table']}, user {first['user']}, errors {first['errors']}.")
    noise = f" at noise {first['noise']:g}" if one_noise else ""
    title = f"{first['dialogs']:,} simulated dialogs{noise}, with 95% intervals"
    return ResultTable(title, list(columns), list(zip(*columns.values(), strict=True)), notes, records)


def interval(record: dict[str, Any], key: str, digits: int) -> str:
    low, high = record[f"{key}_ci"]
    return f"{record[key]:5.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"

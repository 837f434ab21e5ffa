"""The hotel policies' results as a table, for the shell, the workbench and exports."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dqchat.engine.experiments.tables import ResultTable

if TYPE_CHECKING:
    from dqchat.engine.media.evaluation import Evaluation

# Table 1 of Pinault and Lefèvre: completion and reward.
PAPER = {"baseline": "72.0 / 7.8", "hc": "78.9 / 8.7", "cluster": "80.3 / 9.2"}


def table_one(results: "Sequence[Evaluation]") -> ResultTable:
    records = [result.to_json() for result in results]
    first = records[0]
    one_noise = all(record["noise"] == first["noise"] for record in records)
    rows = [
        [
            record["policy"],
            interval(record, "completion", 1),
            interval(record, "reward", 2),
            f"{record['turns']:.1f}",
            PAPER.get(record["policy"], "") if one_noise else f"{record['noise']:g}",
        ]
        for record in records
    ]
    noise = f" at noise {first['noise']:g}" if one_noise else ""
    return ResultTable(
        f"{first['dialogs']:,} simulated dialogs{noise}, with 95% intervals",
        ["Policy", "Completion %", "Reward", "Turns", "Paper" if one_noise else "Noise"],
        rows,
        [
            "The simulator is ours, so only the order of the policies compares with the paper's. "
            f"Seed {first['seed']}; dqchat {first['version']}."
        ],
        records,
    )


def interval(record: dict[str, Any], key: str, digits: int) -> str:
    low, high = record[f"{key}_ci"]
    return f"{record[key]:5.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"

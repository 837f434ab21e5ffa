"""Every response of a scored run, as JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dqchat.engine.restaurant.experiments import Result
from dqchat.engine.restaurant.runs import Observer, Report, unobserved
from dqchat.kb.files import write_atomically

FORMAT = 1
ATTENTION_DIGITS = 4


def export_predictions(
    result: Result, path: Path, *, attention: bool = True, observer: Observer = unobserved
) -> None:
    """Write a line with the run's record, then a line for each response."""
    lines = [json.dumps({"kind": "predictions", "format": FORMAT, **result.record})]
    for dialog in range(len(result.exams)):
        lines += map(json.dumps, _responses(result, dialog, attention))
        observer(Report("Exporting predictions", (dialog + 1) / len(result.exams)))
    write_atomically(path, "\n".join(lines) + "\n")


def _responses(result: Result, dialog: int, attention: bool) -> Iterator[dict[str, Any]]:
    steps = result.steps(dialog) if attention else None
    parts = zip(
        result.decisions(dialog), result.exams[dialog].questions, result.marks.answers[dialog], strict=True
    )
    for number, ((_, decision), question, answer) in enumerate(parts):
        line: dict[str, Any] = {
            "dialog": dialog + 1,
            "response": number + 1,
            "query": " ".join(decision.query),
            "expected": question.expected,
            "expected_templates": [str(choice) for choice in decision.right],
            "said": answer.said,
            "template": str(answer.choice),
            "right": answer.right,
        }
        if steps:
            line["probability"] = steps[number].probability
            line["memories"] = steps[number].memories
            line["attention"] = [
                [round(weight, ATTENTION_DIGITS) for weight in hop] for hop in steps[number].attention
            ]
        yield line

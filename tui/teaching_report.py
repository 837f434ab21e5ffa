"""What applying corrections came to, in words, for the chat and for `dqchat teach`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dqchat.engine.restaurant.chat.learning.teaching import Report


def report_lines(report: "Report") -> list[str]:
    lines = [
        f"{'✓ holds' if holds else '✗ does not hold'}: {correction}" for correction, holds in report.holds
    ]
    return [*lines, f"Held-out dialogs all right: {report.before:.1f}% untaught, {report.after:.1f}% now."]

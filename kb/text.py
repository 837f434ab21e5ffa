"""The spelling under which two pieces of text count as the same."""

import unicodedata

# Letters and marks that Unicode does not decompose, but that people type in a plainer form.
_PLAIN = str.maketrans(
    {
        "’": "'",
        "‘": "'",
        "`": "'",
        "´": "'",
        "–": "-",
        "—": "-",
        "œ": "oe",
        "æ": "ae",
        "ø": "o",
        "ł": "l",
        "ı": "i",
    }
)


def fold(text: str) -> str:
    """Lower case, without accents, and with single spaces."""
    if not text.isascii() or "`" in text:
        decomposed = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN))
        text = "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(text.lower().split())

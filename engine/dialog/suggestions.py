"""Things for a user to say, made from the table at hand."""

from dqchat.engine.dialog.wording import FEW_CHOICES, Wording
from dqchat.kb.query import Query


def things_to_try(words: Wording) -> tuple[str, ...]:
    """For the help screen."""
    domain, catalog = words.domain, words.catalog
    tries = [words.about(row, keys=list(domain.search)[:2]) for row in catalog.search(Query(), 1)]
    if choices := next((found for key in domain.search if len(found := words.choices(key)) > 1), None):
        tries.append(words("user.change", first=choices[0], second=choices[1]))
    tries += [words("user.ask", label=words.label(key)) for key in list(domain.columns)[-1:]]
    tries += [words(f"user.{name}") for name in ("count", "list", "another", "restart")]
    return tuple(filter(None, tries))


def quick_replies(words: Wording, asks: str | None, query: Query) -> tuple[str, ...]:
    """Answers for buttons. `asks` is the key of that name in the JSON."""
    if asks in ("offer", "confirm"):
        names = ("yes", "another", "list") if asks == "offer" else ("yes", "no")
        return tuple(words(f"user.{name}") for name in names)
    if asks not in words.domain.columns:
        return ()
    is_flag = words.columns[asks].kind == "flag"
    choices = [words("user.yes")] if is_flag else words.choices(asks, query)[:FEW_CHOICES]
    return (*choices, words("user.skip"))

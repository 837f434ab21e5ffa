"""Working out which rows and columns a user's question is about, and answering it."""

from dqchat.engine.dialog import answers
from dqchat.engine.dialog.offers import Offers
from dqchat.engine.dialog.outcome import Listing
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.query import Order, Query

QUESTIONS = frozenset((Act.ASK, Act.DESCRIBE, Act.COUNT, Act.LIST, Act.COMPARE, Act.VALUES))


def is_question(reading: Reading) -> bool:
    return bool(reading.acts & QUESTIONS or reading.having(Role.ASKED))


class Answer:
    """The answer to the questions in one reading. `query` holds the details too."""

    def __init__(self, words: Wording, reading: Reading, query: Query, offers: Offers) -> None:
        self.sentences: list[str] = []
        self.listing: Listing | None = None
        self.offers = offers  # afterwards
        self.focus: int | None = None  # the one row that the answer is about, or singles out
        self._words = words
        self._query = query
        self._named = list(dict.fromkeys(m.row for m in reading.having(Role.ROW) if m.row is not None))
        self._asked = reading.having(Role.ASKED)
        acts, matches = reading.acts, words.catalog.count(query)
        if Act.COMPARE in acts:
            self._compare(reading)
        elif Act.VALUES in acts or (self._asked and acts & {Act.LIST, Act.COUNT} and offers.current is None):
            self._values()
        elif acts & {Act.LIST, Act.COUNT} and not self._asked:
            # With no match, the manager says so, and what to give up.
            self.sentences += [answers.count(words, query)] if matches else []
            if matches and Act.LIST in acts:
                self._list(matches, go_on=not reading.mentions)
        elif rows := self._subjects(matches):
            for row in rows:
                self._tell(row, describe=Act.DESCRIBE in acts)
            self.focus = rows[0] if len(rows) == 1 else None
            self.offers = offers.mention(rows[-1]) if len(rows) == 1 else offers
        elif self._asked:
            self._values()
        else:
            self.sentences.append(words("answer.no_row_yet" if Act.DESCRIBE in acts else "answer.not_known"))
        self.sentences = list(dict.fromkeys(filter(None, self.sentences)))

    def _subjects(self, matches: int) -> list[int]:
        if self._named:
            return self._named[: answers.MOST_LISTED]
        if self.offers.current is not None:
            return [self.offers.current]
        return list(self.offers.listed) or (
            self._words.catalog.search(self._query, 1) if matches == 1 else []
        )

    def _tell(self, row: int, *, describe: bool) -> None:
        words = self._words
        if not self._asked:
            self.sentences += [] if describe else [words("answer.not_known"), words("answer.all_known")]
            self.sentences.append(answers.describe(words, row))
        for mention in self._asked:
            key = mention.column
            if key in words.domain.details:
                self.sentences.append(self._detail(mention, row))
                continue
            self.sentences.append(answers.fact(words, row, key, mention.constraint))
            if key == words.price:
                self.sentences.append(answers.total(words, row, self._query.constraints))

    def _detail(self, mention: Mention, row: int | None) -> str:
        """ "Is it open on Friday?" is about the row, and "what dates did I give?" about the dialog."""
        words, key, held = self._words, mention.column, self._query.constraints
        is_timed = words.domain.hours and words.columns[key].kind in ("date", "time")
        if row is not None and is_timed:
            if mention.constraint:
                return answers.availability(words, row, {key: mention.constraint})
            return answers.opening_hours(words, row)
        if key not in held:
            return words("answer.not_held" if row is None else "answer.not_known", label=words.label(key))
        return words(
            "answer.held", wishes=words.wishes({k: held[k] for k in words.domain.details if k in held})
        )

    def _values(self) -> None:
        words = self._words
        for mention in self._asked:
            is_detail = mention.column in words.domain.details
            self.sentences.append(
                self._detail(mention, None)
                if is_detail
                else answers.values(words, mention.column, self._query)
            )
        if not self._asked:
            self.sentences.append(words("note.hint", names=answers.searchable(words)))

    def _list(self, matches: int, *, go_on: bool) -> None:
        """Asked again with nothing changed, it goes on to the next rows."""
        words, shown = self._words, self.offers.listed
        rows = words.catalog.search(self._query, answers.MOST_LISTED)
        if go_on and shown and matches > len(shown):
            seen = words.catalog.search(self._query, answers.MOST_PAGED)
            after = seen[seen.index(shown[-1]) + 1 :] if shown[-1] in seen else []
            rows = after[: answers.MOST_LISTED] or rows
        if matches > len(rows):
            self.sentences.append(words("answer.some", value=len(rows)))
        self.listing = answers.listing(words, rows, self._query)
        self.focus = rows[0] if len(rows) == 1 else None
        self.offers = self.offers.show(tuple(rows)).mention(self.focus)

    def _compare(self, reading: Reading) -> None:
        words, rows = self._words, self._rivals()
        if len(rows) < 2:
            self.sentences.append(words("answer.nothing_to_compare"))
            return
        keys = [m.column for m in reading.having(Role.ASKED, Role.SORT) if m.column in words.domain.columns]
        self.listing = answers.comparison(words, rows, list(dict.fromkeys(keys)))
        self.offers = self.offers.show(tuple(rows))
        for mention in reading.having(Role.SORT)[:1]:
            self.focus = answers.extreme(words, rows, Order(mention.column, mention.descending))

    def _rivals(self) -> list[int]:
        """The rows named, or else the last list, the last two offers, or the offer and the next best."""
        offers = self.offers
        rows = self._named[: answers.MOST_LISTED]
        if len(rows) == 1:
            spoken = [offers.current, *offers.listed, *reversed(offers.rows)]
            rows += [row for row in spoken if row is not None and row not in rows][:1]
        rows = rows or list(offers.listed or offers.rows[-2:])
        return [*rows, *self._words.catalog.search(self._query, 2, rows)][: max(2, len(rows))]

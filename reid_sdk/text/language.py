"""Parses a description, with the words of one profile's channels."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import resources
from typing import Any

import lark

from reid_sdk.core.attributes import Attribute, Colour, Present, Word
from reid_sdk.core.labels import BODY, SKIN_REGIONS
from reid_sdk.errors import QueryError, suggestion
from reid_sdk.plugin.catalogue import Catalogue
from reid_sdk.plugin.channel import Channel
from reid_sdk.text import syntax
from reid_sdk.text.attachment import NOT_ABOUT_SKIN, Tagged, tag
from reid_sdk.text.lexer import Lexeme, lex
from reid_sdk.text.syntax import AllOf, Condition, Has, Not
from reid_sdk.text.understanding import Clause, Understanding
from reid_sdk.text.vocabulary import Meaning, Phrase, core_phrases, phrase_of

MAX_LENGTH = 1000


class _AlreadyTagged(lark.lexer.Lexer):
    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, tagged: list[Tagged]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(terminal, lexeme) for terminal, lexeme in tagged)


@cache
def _parser() -> lark.Lark:
    grammar = resources.files("reid_sdk_grammar").joinpath("query.lark").read_text("utf-8")
    return lark.Lark(grammar, start="description", parser="lalr", lexer=_AlreadyTagged)


def plugin_phrases(channels: Iterable[Channel]) -> tuple[dict[Phrase, Meaning], list[str]]:
    """The channels' words, and a message for each that clashes."""
    phrases: dict[Phrase, Meaning] = {}
    owners: dict[Phrase, str] = {}
    clashes = []
    for channel in channels:
        for word in channel.words:
            for phrase in dict.fromkeys(map(phrase_of, (word.name, *word.synonyms))):
                if phrase in core_phrases() and core_phrases()[phrase].kind != "refused":
                    clashes.append(
                        f"The {channel} adds the word '{' '.join(phrase)}', which is built in and keeps its meaning."
                    )
                elif phrase in owners:
                    reason = f"is a word of both {owners[phrase]} and {channel}, which clash"
                    clashes.append(f"'{' '.join(phrase)}' {reason}.")
                    phrases[phrase] = Meaning("refused", reason)
                else:
                    owners[phrase] = str(channel)
                    phrases[phrase] = Meaning("standalone" if word.region else "quality", (word,))
    return phrases, clashes


class Language:
    def __init__(self, channels: Iterable[Channel], catalogue: Catalogue, regions: Sequence[str], parser: str) -> None:
        self.regions, self._parser_name = regions, parser
        self._phrases = dict(core_phrases())
        for entry in catalogue.entries:
            if isinstance(unused := entry.component, Channel):
                advice = Meaning(
                    "refused", f"is a word of {unused}, which is not in use. Add it with --channel {unused.name}"
                )
                self._phrases |= dict.fromkeys(plugin_phrases([unused])[0], advice)
        self._phrases |= plugin_phrases(channels)[0]
        self._problems = catalogue.problems

    def words(self) -> list[str]:
        """The phrases worth suggesting to someone who is typing."""
        return [
            " ".join(phrase)
            for phrase, meaning in self._phrases.items()
            if meaning.kind in ("quality", "shade", "standalone")
            or (meaning.kind == "garment" and meaning.value[0] in self.regions)
        ]

    def understand(self, text: str, strict: bool = False) -> Understanding:
        """With `strict`, anything that would be ignored or corrected is a QueryError."""
        groups: dict[str, list[Condition]] = {}
        for part in self.parse(text).parts:
            regions = {has.region for has in syntax.conditions_in(part)}
            groups.setdefault(regions.pop() if len(regions) == 1 else BODY, []).append(part)
        conditions = {region: AllOf(tuple(parts)) for region, parts in groups.items()}
        return Understanding([Clause(str(one), region, (0, len(text)), one) for region, one in conditions.items()], [])

    def parse(self, text: str) -> AllOf:
        if len(text) > MAX_LENGTH:
            raise QueryError(f"The query has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
        if not (tagged := tag(lex(text, self._phrases, self._hint))):
            raise QueryError("The query names no clothing. Try something like 'red shirt, black pants'.")
        try:
            tree = _parser().parse(tagged)  # type: ignore[arg-type]
        except lark.UnexpectedToken as error:
            lexeme = tagged[-1][1] if error.token.type == "$END" else error.token.value
            raise lexeme.error("is out of place. Describe one garment at a time, as in 'red shirt, no hat'.") from error
        condition = self._condition(tree)
        return condition if isinstance(condition, AllOf) else AllOf((condition,))

    def _hint(self, word: str) -> str:
        known = (
            phrase[0] for phrase, meaning in self._phrases.items() if len(phrase) == 1 and meaning.kind != "refused"
        )
        return suggestion(word, known) or "".join(f" {problem}" for problem in self._problems)

    def _condition(self, tree: Any, garment: Lexeme | None = None, region: str = "") -> Condition:
        if isinstance(tree, lark.Token):
            return syntax.any_of(
                self._has(region, attribute, tree.value, garment) for attribute in tree.value.meaning.value
            )
        if tree.data == "clause":
            return self._clause(tree.children)
        parts = [self._condition(child, garment, region) for child in tree.children]
        if tree.data in ("negation", "lack", "excluded"):
            return Not(parts[0])
        return syntax.any_of(parts) if tree.data in ("choice", "either", "options") else syntax.all_of(parts)

    def _clause(self, children: list[Any]) -> Condition:
        (subject,) = (child.value for child in children if isinstance(child, lark.Token))
        if subject.kind == "standalone":
            word: Word = subject.meaning.value[0]
            return self._has(str(word.region), word, subject, subject)
        qualities = [child for child in children if isinstance(child, lark.Tree)]
        return syntax.all_of(
            part
            for region in subject.meaning.value
            for part in [self._condition(one, subject, region) for one in qualities]
            or [self._has(region, Present(), subject, subject)]
        )

    def _has(self, region: str, attribute: Attribute, lexeme: Lexeme, garment: Lexeme | None) -> Has:
        if region in SKIN_REGIONS and isinstance(attribute, Colour):
            raise lexeme.error(NOT_ABOUT_SKIN)
        if region not in self.regions:
            findable = ", ".join(name.replace("_", " ") for name in self.regions[:-1])
            raise (garment or lexeme).error(
                f"is a region that parser '{self._parser_name}' cannot find. It finds {findable}."
            )
        return Has(region, attribute)

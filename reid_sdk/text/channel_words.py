"""The words that channels add to the language."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reid_sdk.core.attributes import Word
from reid_sdk.plugin.catalogue import OURS, Catalogue
from reid_sdk.plugin.channel import Channel
from reid_sdk.text import reasons
from reid_sdk.text.vocabulary import Meaning, Words, core_phrases, words_of

_REPLACEABLE = frozenset({"style", "thing", "part", "action", "feature", "cut", "trait"})
"""Classes of built-in words that a channel may give its own meaning."""


def _names(channel: Channel) -> Iterator[tuple[Words, Word]]:
    for word in channel.words:
        yield from ((phrase, word) for phrase in dict.fromkeys(map(words_of, (word.name, *word.synonyms))) if phrase)


def _meaning(phrase: Words, word: Word) -> Meaning | None:
    """None if the phrase is built in and keeps its meaning."""
    built_in, last = core_phrases().get(phrase), core_phrases().get(phrase[-1:])
    if built_in and built_in.word_class == "garment":
        gives_meaning = built_in.regions == (word.region,) and (word.narrows or bool(built_in.name))
        return replace(built_in, attributes=(word,), is_specific=False) if gives_meaning else None
    if built_in and built_in.word_class not in _REPLACEABLE:
        return None
    if not word.region:
        return Meaning("quality", reasons.NO_GARMENT, (word,))
    is_garment = word.narrows or (last and last.regions == (word.region,))  # as "long hair" is
    return Meaning("garment" if is_garment else "feature", reasons.OUT_OF_PLACE, (word,), (word.region,))


def plugin_phrases(channels: Iterable[Channel]) -> tuple[dict[Words, Meaning], list[str]]:
    """The channels' words, and a message for each that clashes."""
    phrases: dict[Words, Meaning] = {}
    owners: dict[Words, str] = {}
    clashes = []
    for channel in channels:
        for phrase, word in _names(channel):
            if not (meaning := _meaning(phrase, word)):
                clashes.append(
                    f"The {channel} adds the word '{' '.join(phrase)}', which is built in and keeps its meaning."
                )
            elif phrase in owners:
                reason = f"is a word of both {owners[phrase]} and {channel}, which clash"
                clashes.append(f"'{' '.join(phrase)}' {reason}.")
                phrases[phrase] = Meaning("style", reason)
            else:
                owners[phrase], phrases[phrase] = str(channel), meaning
    return phrases, clashes


def ours_and_theirs(channels: Iterable[Channel], catalogue: Catalogue) -> tuple[list[Channel], list[Channel]]:
    """Built-in channels, and others. Theirs win a word over ours, so only words within one group clash."""
    built_in = {entry.component.name for entry in catalogue.entries if entry.plugin == OURS}
    channels = list(channels)
    return [one for one in channels if one.name in built_in], [one for one in channels if one.name not in built_in]


def all_phrases(channels: Iterable[Channel], catalogue: Catalogue) -> dict[Words, Meaning]:
    """The vocabulary, with its kinds and features tied to the channels that judge them."""
    ours, theirs = (plugin_phrases(group)[0] for group in ours_and_theirs(channels, catalogue))
    added = ours | theirs
    phrases = core_phrases() | _of_unused_channels(catalogue) | added
    for phrase, meaning in core_phrases().items():
        is_kind = meaning.word_class in ("garment", "feature") and meaning.name
        if is_kind and phrase not in theirs and (judged := added.get(words_of(meaning.name))) and judged.regions:
            phrases[phrase] = replace(meaning, attributes=judged.attributes, regions=judged.regions)
    return phrases


def _of_unused_channels(catalogue: Catalogue) -> dict[Words, Meaning]:
    advice = {}
    for entry in catalogue.entries:
        if isinstance(channel := entry.component, Channel):
            reason = f"is a word of {channel}, which is not in use. Add it with --channel {channel.name}"
            for phrase, _ in _names(channel):
                known = core_phrases().get(phrase, Meaning("style"))
                is_garment = core_phrases().get(phrase[-1:], known).regions  # "long hair" is still hair
                if known.word_class in _REPLACEABLE and not is_garment:
                    advice[phrase] = replace(known, reason=reason)
    return advice

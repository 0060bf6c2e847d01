"""Runs a query over candidates: text and photos together, re-ranking, and the best results in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reid_sdk._support.parallel import slices, thread_map
from reid_sdk.core.labels import BODY
from reid_sdk.core.vectors import Key
from reid_sdk.errors import QueryError, blame
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring import reranking
from reid_sdk.scoring.candidates import Candidates
from reid_sdk.scoring.clauses import TextPlan
from reid_sdk.scoring.explanation import Explanation, Term
from reid_sdk.scoring.look_alikes import Corroborated, LookAlikes
from reid_sdk.scoring.nodes import Describer, Given, Node, combine
from reid_sdk.scoring.photos import Photos, stored_photos

_CELLS = 2**17  # scores worked on at once: they stay in the cache


def all_scores(node: Node, size: int, threads: int = 1, queries: int = 1) -> np.ndarray:
    """(queries, size)."""
    pieces = list(thread_map(node.scores, slices(size, max(_CELLS // queries, 1)), threads))
    return pieces[0] if len(pieces) == 1 else np.concatenate([np.zeros((queries, 0), np.float32), *pieces], axis=1)


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """Rows of the `count` highest scores. Ties go to the earlier row."""
    rows = (
        np.arange(len(scores))
        if count >= len(scores)
        else np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    )
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def reranked(
    candidates: Candidates, node: Node, scores: np.ndarray, allowed: np.ndarray | None = None
) -> tuple[Node, np.ndarray]:
    """Blend a photo's scores with how far its best candidates share its neighbours."""
    best = best_first(scores if allowed is None else np.where(allowed, scores, -1), reranking.CANDIDATES)
    overlap = np.zeros_like(scores)
    if len(best):
        overlap[best] = reranking.neighbour_overlap(scores[best], stored_photos(candidates, best).scores(best))
    shared = Given(Key(BODY, "shared neighbours"), overlap)
    weights = [1 - reranking.WEIGHT, reranking.WEIGHT]
    blended = combine("sum", [Given(shared.key, scores), shared], weights).scores(slice(None))[0]
    return combine("sum", [node, shared], weights, "re-ranked"), blended


@dataclass
class Ranking:
    """One query's scores, and the tree that explains them."""

    scores: np.ndarray
    node: Node
    out_of: float

    def explain(self, row: int, describe: Describer) -> Explanation:
        root = self.node.explain(row, describe)
        if isinstance(root, Term):
            root = Explanation(rule="sum", parts=[root])
        root.out_of = self.out_of
        return root


def rank(
    candidates: Candidates,
    text: str | None,
    photos: Sequence[Photos] = (),
    *,
    strict: bool = False,
    look_alikes: LookAlikes | None = None,
    rerank: bool = False,
    allowed: np.ndarray | None = None,
    threads: int = 1,
) -> Ranking:
    rankings = []
    if text is not None:
        clauses = candidates.registry.language.understand(text, strict).clauses
        plan = TextPlan(candidates, clauses)
        node: Node = plan.node
        if look_alikes:
            node = Corroborated(node, all_scores(node, candidates.size, threads)[0], look_alikes)
        rankings.append(Ranking(all_scores(node, candidates.size, threads)[0], node, plan.out_of))
    if photos:
        node = combine("sum", photos, label="photos")
        scores = all_scores(node, candidates.size, threads)[0]
        if rerank:
            node, scores = reranked(candidates, node, scores, allowed)
        rankings.append(Ranking(scores, node, float(np.mean([photo.out_of for photo in photos]))))
    if not rankings:
        raise QueryError("A search needs a description, a photo, or both.")
    if len(rankings) == 1:
        return rankings[0]
    rule = candidates.registry.profile.scoring.clauses
    both = combine(rule, [Given(Key(BODY, ""), one.scores) for one in rankings]).scores(slice(None))[0]
    return Ranking(both, combine(rule, [one.node for one in rankings]), sum(one.out_of for one in rankings))


def photo_rows(photos: Photos, rerank: bool, threads: int) -> Iterator[np.ndarray]:
    """The same scores as `rank` gives each photo alone, many at a time and in order."""
    candidates = photos.candidates

    def block(rows: slice) -> np.ndarray:
        some = Photos(candidates, {key: vectors[rows] for key, vectors in photos.queries.items()})
        scores = all_scores(some, candidates.size, queries=some.count)
        return np.stack([reranked(candidates, some, row)[1] for row in scores]) if rerank else scores

    return thread_map(block, slices(photos.count, 32), threads)


def in_words(registry: Registry, key: Key, vector: np.ndarray) -> str | None:
    channel = registry.channels[key.channel]
    with blame(f"The {channel}"):
        return channel.describe(vector, key.region)

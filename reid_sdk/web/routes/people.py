"""Who, where and when: groups, following one person, decisions, clocks and vectors."""

import io
from datetime import timedelta
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Response

from reid_sdk.gallery.export import to_json
from reid_sdk.gallery.groups import ONLY_A_SUGGESTION
from reid_sdk.gallery.storage.decisions import Decision
from reid_sdk.web.routes.shared import Served, as_file, as_json
from reid_sdk.web.schemas import Clock, Groups, NewDecision, Results

router = APIRouter()


@router.get("/follow", response_model=Results)
def follow(
    gallery: Served,
    id: str,
    cameras: Annotated[list[str] | None, Query()] = None,
    after: str | None = None,
    before: str | None = None,
) -> Response:
    """One person's sightings across cameras, in time order, each marked `likely` or not."""
    return as_json(to_json(gallery.follow(id, cameras=cameras or (), after=after, before=before)))


@router.get("/groups")
def groups(gallery: Served) -> Groups:
    """The group of every stored picture."""
    return Groups(groups=dict(zip(gallery.ids, gallery.groups().tolist(), strict=True)), note=ONLY_A_SUGGESTION)


@router.get("/decisions")
def decisions(gallery: Served) -> list[Decision]:
    """What users have said of pairs of sightings, the oldest first."""
    return gallery.decisions()


@router.post("/decisions", status_code=204)
def decide(gallery: Served, decision: NewDecision) -> None:
    """Store that two sightings are the same person, or are not. A null `same` undoes the decision."""
    gallery.decide(decision.first, decision.second, decision.same)


@router.post("/clock", status_code=204)
def set_clock(gallery: Served, clock: Clock) -> None:
    """Correct a camera's times, without indexing again."""
    shift = None if clock.shift is None else timedelta(seconds=clock.shift)
    gallery.set_clock(clock.camera, shift=shift, zone=clock.zone)


@router.get("/embeddings", response_class=Response)
def embeddings(gallery: Served) -> Response:
    """A NumPy .npz file of `ids`, and of `embeddings` with a row for each."""
    np.savez(buffer := io.BytesIO(), ids=np.array(gallery.ids, str), embeddings=gallery.embeddings())
    return as_file(buffer.getvalue(), "application/octet-stream", "embeddings.npz")

"""The bodies of the HTTP API."""

from typing import Any

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, JsonValue

from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.gallery.match import Person
from reid_sdk.gallery.query import Query
from reid_sdk.media.crops import Box
from reid_sdk.scoring.explanation import Explanation
from reid_sdk.scoring.reasons import Reason

MOST_IDS = 20_000
_CENTURY = 100 * 366 * 86_400


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Description(Body):
    text: str
    strict: bool = False


class Asked(Body):
    """Who is looked for, and among whom."""

    text: str | None = None
    images: list[Base64Bytes] = Field([], max_length=10, description="Image files of one person each, in base64.")
    descriptors: list[str] = Field([], max_length=10, description="As /api/photo returns them.")
    like: list[str] = Field([], max_length=30, description="Ids of people in the gallery.")
    camera: str | None = Field(None, description="The camera that took the photos.")
    strict: bool = Field(False, description="Refuse the text rather than ignore or correct any of it.")
    rerank: bool = False
    cameras: list[str] = Field([], description="Only people from these cameras.")
    where: dict[str, JsonValue] = Field({}, description="Only people with these metadata values.")
    after: float | str | None = Field(None, description="A date and time, or seconds into a video.")
    before: float | str | None = None

    def query(self) -> Query:
        photos = [*self.images, *map(Descriptor.from_json, self.descriptors)]
        return Query(self.text, images=photos, like=self.like, camera=self.camera, strict=self.strict)

    def options(self) -> dict[str, Any]:
        return self.model_dump(include={"rerank", "cameras", "where", "after", "before"})


class Search(Asked):
    top: int = Field(10, ge=1, le=1000)
    offset: int = Field(0, ge=0, description="Pass over so many of the first results.")
    group: bool = Field(False, description="One result for each group, with its other sightings.")
    min_score: float = 0.0
    explain: bool | str = Field(False, description="Explain every result, or the one with this id.")
    thumbnails: bool = Field(False, description="Include each result's picture.")


class LookUp(Asked):
    ids: list[str] = Field(max_length=MOST_IDS)
    explain: bool = False


class Report(Asked):
    ids: list[str] = Field(max_length=MOST_IDS)
    title: str | None = Field(None, max_length=200)


class Listed(Body):
    id: str
    rank: int | None = None
    score: float | None = None


class NewDecision(Body):
    first: str
    second: str
    same: bool | None


class Clock(Body):
    camera: str | None = Field(description="Null stands for the sightings that have no camera.")
    shift: float | None = Field(None, gt=-_CENTURY, lt=_CENTURY, description="Seconds to add to its times.")
    zone: str | None = Field(None, description="The time zone that it is in, such as Europe/London.")


class Result(Person):
    rank: int | None = None
    score: float | None = None
    sightings: list[Result] | None = Field(None, description="With `group`: the group's others, in time order.")
    likely: bool | None = Field(None, description="From /api/follow: false if it is merely possible.")
    thumbnail: str | None = Field(None, description="A data: URL.")
    explanation: Explanation | None = None
    why: list[Reason] | None = Field(None, description="From /api/sightings: the explanation in sentences.")


class Clause(BaseModel):
    text: str
    region: str
    span: tuple[int, int]


class Ignored(BaseModel):
    text: str
    span: tuple[int, int]
    reason: str
    correction: str | None


class Understanding(BaseModel):
    query: str | None = Field(description="How the text was understood.")
    clauses: list[Clause]
    ignored: list[Ignored] = Field(description="The stretches of the text that were ignored or corrected.")


class Results(Understanding):
    results: list[Result]
    notes: list[str] = Field(description="What a user needs to know to judge these results.")
    untimed: int = Field(description="Sightings that a filter by time left out for having no time.")
    good_score: float | None = Field(None, description="From /api/search: a lower score is a weak match.")


class Found(BaseModel):
    results: list[Result]
    missing: list[str] = Field(description="The ids that the gallery does not hold.")


class Groups(BaseModel):
    groups: dict[str, int] = Field(description="By id.")
    note: str


class UploadedPerson(BaseModel):
    box: Box | None
    descriptor: str
    picture: str = Field(description="A data: URL.")
    regions: str = Field(description="A data: URL of the picture with its regions tinted.")


class Scene(BaseModel):
    picture: str = Field(description="A data: URL, upright and perhaps smaller than the photo.")
    width: int
    height: int
    person: UploadedPerson | None


class Detections(BaseModel):
    boxes: list[Box]


class Embeddings(BaseModel):
    embeddings: list[list[float]]


class Overview(BaseModel):
    path: str
    people: int
    cameras: list[str]
    has_video: bool
    coverage: list[dict[str, JsonValue]] = Field(description="For each camera, its sightings and the times it covers.")
    sources: list[dict[str, JsonValue]] = Field(description="Every video, and every file with nobody in it.")
    skipped: list[dict[str, JsonValue]]
    metadata: dict[str, list[JsonValue]] = Field(description="The commonest values of each key.")
    words: list[str]
    region_colours: dict[str, str]
    group_note: str = Field(description="To be shown wherever a group is.")
    max_upload_bytes: int


class Problem(BaseModel):
    detail: str
    span: tuple[int, int] | None = Field(None, description="The characters of the text that are at fault.")

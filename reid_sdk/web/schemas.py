"""The bodies of the HTTP API."""

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, JsonValue

from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.gallery.match import Person
from reid_sdk.media.crops import Box
from reid_sdk.scoring.explanation import Explanation


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str | None = None
    strict: bool = Field(False, description="Refuse the text rather than ignore or correct any of it.")
    images: list[Base64Bytes] = Field([], max_length=10, description="Image files of one person each, in base64.")
    descriptors: list[str] = Field([], max_length=10, description="As /api/photo returns them.")
    like: list[str] = Field([], max_length=10, description="Ids of people in the gallery.")
    camera: str | None = Field(None, description="The camera that took the photos.")
    top: int = Field(10, ge=1, le=1000)
    rerank: bool = False
    min_score: float = 0.0
    cameras: list[str] = Field([], description="Only people from these cameras.")
    where: dict[str, JsonValue] = Field({}, description="Only people with these metadata values.")
    after: float | str | None = Field(None, description="A date and time, or seconds into a video.")
    before: float | str | None = None
    explain: bool | str = Field(False, description="Explain every result, or the one with this id.")

    def photos(self) -> list[bytes | Descriptor]:
        return [*self.images, *map(Descriptor.from_json, self.descriptors)]


class Result(Person):
    rank: int
    score: float
    explanation: Explanation | None = None


class Clause(BaseModel):
    text: str
    region: str
    span: tuple[int, int]


class Ignored(BaseModel):
    text: str
    span: tuple[int, int]
    reason: str
    correction: str | None


class Results(BaseModel):
    query: str | None = Field(description="How the text was understood.")
    clauses: list[Clause]
    ignored: list[Ignored] = Field(description="The stretches of the text that were ignored or corrected.")
    results: list[Result]
    notes: list[str] = Field(description="What a user needs to know to judge these results.")
    untimed: int = Field(description="Sightings that a filter by time left out for having no time.")


class UploadedPerson(BaseModel):
    box: Box | None
    descriptor: str
    picture: str = Field(description="A data: URL.")
    regions: str = Field(description="A data: URL of the picture with its regions tinted.")


class Overview(BaseModel):
    people: int
    cameras: list[str]
    has_video: bool
    words: list[str]
    region_colours: dict[str, str]


class Problem(BaseModel):
    detail: str
    span: tuple[int, int] | None = Field(None, description="The characters of the text that are at fault.")

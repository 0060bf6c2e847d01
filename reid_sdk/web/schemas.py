"""The bodies of the HTTP API."""

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.gallery.match import Person
from reid_sdk.media.crops import Box
from reid_sdk.scoring.explanation import Explanation


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str | None = None
    images: list[Base64Bytes] = Field([], max_length=10, description="Image files of one person each, in base64.")
    descriptors: list[str] = Field([], max_length=10, description="As /api/photo returns them.")
    like: list[str] = Field([], max_length=10, description="Ids of people in the gallery.")
    camera: str | None = Field(None, description="The camera that took the photos.")
    top: int = Field(10, ge=1, le=1000)
    rerank: bool = False
    min_score: float = 0.0
    cameras: list[str] = Field([], description="Only people from these cameras.")
    after: float | None = None
    before: float | None = None
    explain: bool | str = Field(False, description="Explain every result, or the one with this id.")

    def photos(self) -> list[bytes | Descriptor]:
        return [*self.images, *map(Descriptor.from_json, self.descriptors)]


class Result(Person):
    rank: int
    score: float
    explanation: Explanation | None = None


class Results(BaseModel):
    query: str | None = Field(description="How the text was understood.")
    results: list[Result]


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

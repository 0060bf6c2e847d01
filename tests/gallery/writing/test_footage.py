"""Long jobs: committed as they go, and resumed near where they stopped."""

import pytest
from toys import BLOBS, Blobs, scene
from videos import write_video

from reid_sdk import Gallery


@pytest.fixture(scope="module")
def long_video(people, tmp_path_factory):
    """Red walks at the left for 4 s in every 8, and yellow at the right from 6 s to 12 s and from 16 s to 23 s."""

    def frame(step):
        red = [(people[0], 8 * (step % 40))] * (step % 40 < 20)
        yellow = [(people[1], 300 + 5 * ((step - 30) % 50))] * (30 <= step <= 62 or 80 <= step <= 115)
        return scene(*red, *yellow)

    return write_video(tmp_path_factory.mktemp("long") / "hall.mp4", [(step / 5, frame(step)) for step in range(140)])


def sightings(gallery):
    return sorted((round(one.start), round(one.end)) for one in gallery.search("shirt", top=99))


@pytest.mark.parametrize("stopped_at", [1, 12, 16, 21])
def test_a_video_is_searchable_meanwhile_and_resumes_near_where_it_stopped(
    watching, long_video, tmp_path, monkeypatch, stopped_at
):
    monkeypatch.setattr("reid_sdk.gallery.writing.committing._COMMIT_SECONDS", 0.05)

    def stop(done, total):
        assert total == pytest.approx(28, abs=0.3)
        if done >= stopped_at:
            assert len(Gallery.open(watching.path)) or stopped_at < 6
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        watching.add(long_video, fps=5, footage=stop)
    assert watching.info()["sources"][0]["unfinished"]
    seconds = []
    watching.add(long_video, camera="hall", footage=lambda done, total: seconds.append(done))
    assert stopped_at - 9 <= seconds[0] <= stopped_at + 1
    whole = Gallery.create(tmp_path / "whole", BLOBS, plugins=[Blobs()])
    whole.add(long_video, fps=5)
    assert sightings(watching) == sightings(whole)
    assert (len(set(watching.ids)), watching.info()["cameras"]) == (len(watching), {"hall": len(watching)})
    assert watching.add(long_video).unchanged == 1

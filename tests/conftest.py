import shutil

import pytest
from hypothesis import settings
from PIL import Image
from support import SHARED, available
from toys import BLOBS, Blobs, scene

import reid_sdk
from reid_sdk.demo import write_figures
from reid_sdk.media.images import load

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REID_SDK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("REID_SDK_GALLERY", raising=False)
        yield


@pytest.fixture(scope="session")
def figures(tmp_path_factory):
    """The demo's 48 pictures: 16 people, three shots each. Do not change them."""
    folder = tmp_path_factory.mktemp("figures")
    write_figures(folder)
    return folder


@pytest.fixture(scope="session")
def red(figures):
    return figures / "red-plain-top_black-pants_c1.png"


@pytest.fixture
def few(figures, tmp_path):
    """A folder of six different people, free to change."""
    folder = tmp_path / "few"
    folder.mkdir()
    for path in sorted(figures.glob("*_c1.png"))[::3]:
        shutil.copy(path, folder)
    return folder


@pytest.fixture(scope="session")
def gallery(figures, tmp_path_factory):
    """All the figures, indexed. Do not change it."""
    made = reid_sdk.Gallery.create(tmp_path_factory.mktemp("gallery") / "figures.reid")
    made.add(figures, camera_pattern=r"_c(\d)")
    return made


@pytest.fixture
def empty(tmp_path):
    return reid_sdk.Gallery.create(tmp_path / "gallery.reid")


@pytest.fixture(scope="session")
def extractor():
    return reid_sdk.Extractor()


@pytest.fixture(scope="session")
def ccp():
    return available(SHARED / "ccp-sample")


@pytest.fixture(scope="session")
def people(figures, red):
    return load(red), load(figures / "yellow-plain-top_navy-pants_c1.png")


@pytest.fixture
def street(people, tmp_path):
    Image.fromarray(scene((people[1], 40), (people[0], 400))).save(tmp_path / "street.png")
    return tmp_path / "street.png"


@pytest.fixture
def watching(tmp_path):
    return reid_sdk.Gallery.create(tmp_path / "gallery.reid", BLOBS, plugins=[Blobs()])


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, in tmp_path."""
    from reid_sdk.cli.main import run

    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            run([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert stopped.value.code == status, output.err
        return output

    return invoke

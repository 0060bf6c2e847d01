import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reid_sdk import REGIONS, Profile, ProfileError, Registry, ReidError


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("profiles") / "mine.toml"


def test_a_profile_extends_another_and_overrides_per_region(file):
    file.write_text(
        '\ufeffextends = "paper-sae"\r\n[channels.d]\r\nregion_weights = { pants = 0.6 }\r\n'
        "[channels.a]\r\nenabled = false",
        "utf-8",
    )
    registry = Registry(file)
    assert registry.profile.name == "mine"
    assert registry.weights("pants") == pytest.approx({"L": 2 / 9, "b": 1 / 9, "d": 6 / 9})
    assert registry.channels["L"].options.smoothing == 11
    assert Registry("paper-lbp").channels["L"].options.smoothing == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[channels", "not valid TOML"),
        ("", "channels"),
        ("[channels.d]\nweight = -1", "channels.d.weight"),
        ("[channels.d]\nweight = nan", "channels.d.weight"),
        ("[channels.d]\nwieght = 1", "wieght"),
        ("[channels.d]\n[regions]\ntrousers = 1", "no region 'trousers'"),
        ("[channels.L]\noptions = { smothing = 3 }", "smothing"),
        ("[channels.sae]\nregions = ['hair']", "does not work on hair"),
        ("[channels.d]\n[scoring]\nrequire = 'L'", "requires channel 'L'"),
        ("extends = 'mine.toml'", "loop"),
        ("#" * 200_000, "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_profile_names_its_cause(file, text, cause):
    file.write_text(text)
    with pytest.raises(ProfileError, match=cause):
        Registry(file)


KEYS = st.sampled_from(
    ["extends", "name", "channels", "parser", "detector", "options", "path", "folder", "weight", "regions", "scoring",
     "require", "region_weights", "L", "onnx", "sae", "preset", "smoothing", *REGIONS[:3]]
)  # fmt: skip
VALUES = st.sampled_from(
    [
        '"default"',
        '"masks"',
        '"onnx"',
        '"\\u0000"',
        '"/"',
        '""',
        "1",
        "-1",
        "inf",
        "true",
        "[]",
        "[1]",
        "{}",
        "1979-05-27",
        "9" * 400,
    ]
)


@settings(max_examples=300)
@given(
    st.booleans(),
    st.lists(st.tuples(st.lists(KEYS, min_size=1, max_size=4), VALUES), max_size=3),
    st.binary(max_size=3),
)
def test_only_our_errors_come_out_of_the_loader(file, extends, lines, tail):
    text = "\n".join(['extends = "default"'] * extends + [f"{'.'.join(keys)} = {value}" for keys, value in lines])
    file.write_bytes(text.encode() + (tail if len(tail) == 3 else b""))
    try:
        registry = Registry(Profile.load(file))
        assert set(registry.fingerprints) == set(registry.channels)
    except ReidError as error:
        assert str(error)

"""A user's word on two sightings wins, follows them through indexing, and goes with them."""

import json

import pytest
from PIL import Image
from support import contents
from toys import Brightness
from videos import walk, write_video

from reid_sdk import Decision, DecisionError, Gallery


def group_of(gallery):
    return dict(zip(gallery.ids, gallery.groups().tolist(), strict=True))


def stored_records(gallery):
    return b'"marks"' in b"".join(contents(gallery.path).values())


def test_decisions_win_by_chains_and_can_be_undone(empty, figures):
    empty.add([*sorted(figures.glob("red-plain-top_black*")), *sorted(figures.glob("yellow-plain-top_navy*"))])
    (red, red_2, red_3, yellow, *_), before = empty.ids, group_of(empty)
    empty.decide(red, red_2, False)
    empty.decide(red, yellow, True)
    empty.decide(yellow, red_3, True)
    groups = group_of(Gallery.open(empty.path))
    assert groups[red] == groups[yellow] == groups[red_3] != groups[red_2]
    assert red_2 not in [one.id for one in empty.follow(red_3)]
    with pytest.raises(DecisionError, match=f"'{red}' and '{red_2}' were said to be different"):
        empty.decide(red_2, red_3, True)
    with pytest.raises(DecisionError, match="earlier decisions make them the same"):
        empty.decide(red, red_3, False)
    empty.decide(red_3, yellow, False)
    assert empty.decisions()[1:] == [
        Decision(first=red, second=yellow, same=True),
        Decision(first=red_3, second=yellow, same=False),
    ]
    for decision in empty.decisions():
        empty.decide(decision.second, decision.first, None)
    assert group_of(empty) == before and not stored_records(empty)


def test_two_people_in_one_frame_cannot_be_made_one(watching, street, red):
    watching.add(street, detect=True)
    watching.add(red, detect=False)
    left, right, other = watching.ids
    watching.decide(left, other, True)
    for first, second, same, cause in [
        (left, right, True, "they are in view at the same moment"),
        (other, right, True, "that would join"),
        (left, left, False, "one sighting"),
        (left, other, "no", "not 'no'"),
    ]:
        with pytest.raises(DecisionError, match=cause):
            watching.decide(first, second, same)
    assert len(watching.decisions()) == 1


def test_a_decision_survives_moves_and_new_channels(empty, few, tmp_path):
    empty.add(few)
    empty.decide(*empty.ids[:2], True)
    before = empty.decisions()
    empty.add(few.rename(tmp_path / "moved"), camera="gate")
    changed = Gallery.open(empty.path, channels=[Brightness()])
    changed.refresh()
    assert changed.decisions() == before
    assert group_of(changed)[before[0].first] == group_of(changed)[before[0].second]


def test_a_decision_stays_with_the_person_when_ids_are_permuted(empty, street, red):
    left, right = (40, 32, 168, 288), (400, 32, 528, 288)
    empty.add([street], boxes=[[left, right]])
    empty.add(red)
    empty.decide(empty.ids[0], empty.ids[2], True)
    empty.add([street], boxes=[[right, (44, 30, 170, 290)]])
    assert [empty.person(one.first).box for one in empty.decisions()] == [(44, 30, 170, 290)]
    empty.add([street], boxes=[[right]])
    assert not empty.decisions() and not stored_records(empty)


def test_a_decision_survives_another_frame_rate(watching, people, tmp_path):
    video = write_video(tmp_path / "walk.mp4", walk(people))
    watching.add(video, fps=5)
    old = [watching.search(f"{colour} shirt")[0].id for colour in ("red", "yellow")]
    watching.decide(*old, True)
    watching.add(video, fps=2)
    (decision,) = watching.decisions()
    now = [watching.search(f"{colour} shirt")[0].track for colour in ("red", "yellow")]
    assert [watching.person(id).track for id in (decision.first, decision.second)] == now
    assert [decision.first, decision.second] != old and len(set(watching.groups())) == 1


@pytest.mark.parametrize("how", ["forgotten", "pruned", "replaced"])
def test_a_decision_goes_with_its_person(empty, few, people, how):
    empty.add(few)
    empty.decide(*empty.ids[:2], True)
    assert stored_records(empty)
    path = few / empty.paths[0]
    if how == "forgotten":
        empty.forget(ids=empty.ids[0])
    elif how == "pruned":
        path.unlink()
        empty.add(few, prune=True)
    else:
        Image.fromarray(people[0]).save(path)
        empty.add(few)
    assert not empty.decisions() and not stored_records(empty)


def test_commands(cli, few):
    cli("index", few)
    first, second = Gallery.open("gallery.reid").ids[:2]
    assert "Choose one" in cli("decide", first, second, status=2).err
    cli("decide", first, second, "--same")
    assert cli("decisions").out.split() == ["same", first, second]
    cli("decide", first, second, "--different")
    assert json.loads(cli("decisions", "--json").out) == {
        "decisions": [{"first": first, "second": second, "same": False}]
    }
    assert "Undid" in cli("decide", first, second, "--undo").err
    assert "no decision" in cli("decide", first, second, "--undo").err

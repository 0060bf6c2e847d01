"""Indexing on a two-node cluster on this machine's loopback."""

import os
import socket

import numpy as np
import pytest
from support import ROOT
from toys import BLOBS, Blobs, Elsewhere, Mortal
from videos import walk, write_video

from reid_sdk import Gallery, Query, ReidError

pytest.importorskip("ray")


@pytest.fixture(scope="module")
def cluster():
    monkeypatch = pytest.MonkeyPatch()
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # makes Ray take 127.0.0.1 as its own address
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
    from ray.cluster_utils import Cluster

    # Even with statistics off, the head's API server asks cloud metadata services where it runs. We need none.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
    with monkeypatch.context() as patch:  # this process has read that variable already
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        started = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        started.add_node(**node)
    yield started
    started.shutdown()
    monkeypatch.undo()


def test_ray_gives_the_local_result_though_a_worker_dies(cluster, figures, red, tmp_path):
    assert cluster.address.startswith("127.0.0.1:")
    (tmp_path / "corrupt.jpg").write_bytes(b"junk")
    galleries = [
        Gallery.create(tmp_path / name, channels=[Mortal(tmp_path / "killed")], threads=4) for name in ("local", "ray")
    ]
    reports = [
        gallery.add([figures, tmp_path / "corrupt.jpg"], ray=address)
        for gallery, address in zip(galleries, (None, cluster.address), strict=True)
    ]
    assert (tmp_path / "killed").exists()
    assert (reports[0], galleries[0].paths) == (reports[1], galleries[1].paths)
    assert np.array_equal(*(gallery.score_matrix([Query(images=[red]), Query("red top")]) for gallery in galleries))


def test_videos_go_to_the_cluster_too(cluster, people, tmp_path):
    videos = [write_video(tmp_path / f"{frames}.mp4", walk(people)[:frames]) for frames in (40, 25)]
    local, remote = (Gallery.create(tmp_path / name, BLOBS, plugins=[Elsewhere()]) for name in ("local", "ray"))
    remote.add(videos, ray=cluster.address)
    Gallery.open(local.path, plugins=[Blobs()]).add(videos)
    assert remote.search("red shirt") == local.search("red shirt") != []


def test_a_cluster_that_is_down(empty, few):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ReidError, match="Cannot connect to Ray"):
            empty.add(few, ray=f"127.0.0.1:{reserved.getsockname()[1]}")

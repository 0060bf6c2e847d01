"""Find the main components of the palette and edge histograms, on simulated surveillance shots."""

import numpy as np

import reid_sdk
from reid_sdk_plugins.channels.banded import BASES, Edges, Palette
from training.camera import Camera
from training.people import People
from training.scenes import Scenes


def main() -> None:
    rng, people = np.random.default_rng(0), People()
    scenes = Scenes(people, rng)
    shots = [
        scenes.crop(people.images[index], people.labels[index], keep_street=True)
        for index in np.flatnonzero(people.whole)
    ]
    pictures = [Camera.random(rng, 0.7).film(picture, rng) for picture, _ in shots]
    batch = reid_sdk.People(np.stack(pictures), np.stack([labels for _, labels in shots]))
    arrays = {}
    for channel, size in ((Palette(), 32), (Edges(), 12)):
        bands = np.concatenate(list(channel.histograms(batch, "body")))
        arrays[f"{channel.name} mean"] = bands.mean(axis=0)
        arrays[f"{channel.name} matrix"] = np.linalg.eigh(np.cov(bands.T))[1][:, ::-1][:, :size].astype(np.float32)
    np.savez(BASES, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()

"""The parts of training that need no data: carrying on after an interruption, and exporting."""

import copy
from itertools import count

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from training import equalising, fitting, saving  # noqa: E402
from training.backbone import conv  # noqa: E402


@pytest.fixture
def model():
    torch.manual_seed(0)
    return torch.nn.Sequential(conv(4, 8), conv(8, 8, 3, groups=8), conv(8, 4, relu=False))


def test_an_interrupted_run_ends_with_the_same_weights(model, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "WORK", tmp_path)
    monkeypatch.setattr(fitting, "_STEPS_PER_CHECKPOINT", 4)

    def trained(name, stop=None):
        own = copy.deepcopy(model)

        def losses(first):
            for step in count(first):
                if step == stop:
                    raise KeyboardInterrupt
                inputs = fitting.as_tensor(np.random.default_rng(step).random((2, 4, 3, 3), np.float32))
                yield (own(inputs) - inputs).square().mean()

        fitting.fit(own, losses, steps=10, rate=0.5, name=name, orthogonal=True)
        return own.state_dict()

    with pytest.raises(KeyboardInterrupt):
        trained("stopped", stop=6)
    resumed, whole = trained("stopped"), trained("whole")
    assert all(torch.equal(resumed[name], whole[name]) for name in whole)
    assert not torch.equal(whole["0.0.weight"].cpu(), model[0][0].weight)


def test_a_teacher_labels_no_photo_twice(tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "WORK", tmp_path)
    asked = []

    def work(names):
        asked.extend(names)
        return {"lengths": np.array([len(name) for name in names])}

    saving.in_parts("job", ["a/1", "b/22"], work)
    assert saving.in_parts("job", ["c/333", "a/1"], work)["lengths"].tolist() == [5, 3]
    assert asked == ["a/1", "b/22", "c/333"]


def test_evening_out_planes_changes_no_result(model):
    inputs = torch.randn(16, 4, 5, 5)
    with torch.no_grad():
        model.eval()[0][1].weight *= torch.logspace(-1, 0.5, 8)
        before = model(inputs)
        equalising.equalise(model, inputs)
        peaks = model[0](inputs).amax((0, 2, 3))
        assert torch.allclose(model(inputs), before, atol=1e-5)
        assert peaks.min() > 0.9 * peaks.max()

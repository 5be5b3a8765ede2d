"""The one test that every back end passes."""

import numpy as np
import pytest

from crowdgauge_engine.backends.torch_backend import TorchBackend
from crowdgauge_engine.backends.trial import built_in_frame
from crowdgauge_engine.bundle import load_bundle
from crowdgauge_engine.frames import resize


def require_agreement_with_reference(backend, tolerance, frames=6, model="haf-lite", size_wh=(1280, 720)):
    """Frames of mixed sizes must each come back as their own map."""
    frame_bgr = resize(built_in_frame(), size_wh)
    kinds = [frame_bgr, frame_bgr[:, ::-1].copy(), resize(frame_bgr, (736, 416))]
    expected = TorchBackend(load_bundle(model), on_gpu=False).infer(kinds)
    maps = backend.infer([kinds[index % 3] for index in range(frames)])
    assert len(maps) == frames
    for index, cells in enumerate(maps):
        wanted = expected[index % 3]
        assert (cells.dtype, cells.shape) == (np.float32, wanted.shape)
        assert cells.sum() == pytest.approx(wanted.sum(), rel=tolerance)
        assert np.abs(cells - wanted).sum() < 5 * tolerance * wanted.sum()

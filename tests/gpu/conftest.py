"""Every check that needs a GPU. Those that need no TensorRT also need neither Qt nor OpenVINO."""

import pytest
import torch


@pytest.fixture(autouse=True)
def _gpu():
    if not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")

"""A stand-in for testing our own control flow. It verifies nothing about TensorRT.

Its engines are the shipped model on the CPU. Files in the folder $FAKE_GPU switch its faults on.
"""

import json
import math
import os
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from pycuda import driver

from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.bundle import load_bundle

_SWITCHES = Path(os.environ["FAKE_GPU"])
_cpu = OpenVinoBackend(load_bundle(), exact=True)


def _on(switch):
    return (_SWITCHES / switch).exists()


__version__ = "10.3.0" if _on("old") else "11.4.0"
NetworkDefinitionCreationFlag = SimpleNamespace(STRONGLY_TYPED=0)
ExecutionContextAllocationStrategy = SimpleNamespace(USER_MANAGED=2)
IProgressMonitor = type("IProgressMonitor", (), {})
ILogger = type("ILogger", (), {"Severity": int})


def OnnxParser(network, _):
    def parse(graph):
        network.plugin = b"plugin_namespace" in graph
        return True

    return SimpleNamespace(parse=parse)


class Builder:
    def __init__(self, _):
        self.create_network = lambda _: SimpleNamespace()

    def create_optimization_profile(self):
        return SimpleNamespace(set_shape=lambda _, *shapes: setattr(self, "_shapes", shapes))

    def create_builder_config(self):
        return SimpleNamespace(add_optimization_profile=lambda _: None)

    def build_serialized_network(self, network, config):
        config.progress_monitor.phase_start("all", None, 4)
        config.progress_monitor.step_complete("all", 0)
        while _on("slow"):
            time.sleep(0.02)
        if network.plugin and _on("plugin crashes"):
            os.write(2, b"the plugin's last words\n")
            os.kill(os.getpid(), 9)
        with (_SWITCHES / "builds").open("a") as builds:
            print(self._shapes[2], file=builds)
        return json.dumps([network.plugin, *self._shapes]).encode()


class Runtime:
    def __init__(self, _):
        pass

    def deserialize_cuda_engine(self, plan):
        return SimpleNamespace(
            create_execution_context=lambda _: _Context(*json.loads(plan)), device_memory_size_v2=99
        )


@cache
def _density(shape, pixels):
    return _cpu.infer([np.frombuffer(pixels, np.uint8).reshape(shape).copy()])[0]


class _Context:
    def __init__(self, plugin, smallest, _, largest):
        self._plugin, self._smallest, self._largest, self._memory = plugin, smallest, largest, {}

    def set_device_memory(self, address, size):
        self._scratch = driver.memory[address][size - 1]

    def set_input_shape(self, _, shape):
        assert not hasattr(self, "_shape"), "A context must see one shape only."
        self._shape = shape
        return np.array_equal(shape, np.clip(shape, self._smallest, self._largest))

    def set_tensor_address(self, name, address):
        self._memory[name] = driver.memory[address]
        return True

    def execute_async_v3(self, handle):
        assert hasattr(self, "_scratch")
        shape, frames, density = self._shape, self._memory["frames_bgr"], self._memory["density"]

        def compute():
            maps = np.stack(
                [_density(shape[1:], each.tobytes()) for each in frames[: math.prod(shape)].reshape(shape)]
            )
            if _on("dies"):
                os.kill(os.getpid(), 9)
            while _on("hangs"):
                time.sleep(0.02)
            maps = maps * (np.nan if _on("nan") else 0.95 if self._plugin and _on("plugin miscounts") else 1)
            density.view(np.float32)[: maps.size] = (maps[:, ::-1] if _on("upside down") else maps).ravel()

        driver.streams[handle].queue(compute)
        return True

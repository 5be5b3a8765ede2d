"""The TensorRT back end. Only the worker process imports `tensorrt` and `pycuda`."""

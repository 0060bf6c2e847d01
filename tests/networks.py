"""Tiny ONNX models, for testing how outside models are loaded."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def _save(path, nodes, shape, constants):
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("pixel_values", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), path)
    return path


def colour_parser(path, classes, first_plane, third_plane, size):
    """Labels a pixel by whether its first or third plane is bright, at a quarter of the resolution."""
    kernel, bias = np.zeros((classes, 3, 1, 1)), np.full(classes, -9.0)
    kernel[first_plane, 0] = kernel[third_plane, 2] = 1
    bias[[0, first_plane, third_plane]] = 0
    convolution = helper.make_node("Conv", ["pixel_values", "kernel", "bias"], ["logits"], strides=[4, 4])
    return _save(path, [convolution], ["n", 3, size, size], {"kernel": kernel, "bias": bias})


def pooling_embedder(path, batch="n"):
    nodes = [
        helper.make_node("AveragePool", ["pixel_values"], ["pooled"], kernel_shape=[32, 32], strides=[32, 32]),
        helper.make_node("Flatten", ["pooled"], ["logits"]),
    ]
    return _save(path, nodes, [batch, 3, 256, 128], {})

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


def with_input(source, path, dtype="float32", planes_last=False, levels=False, shape=None):
    """`source`, a model of standardised floats, made to take `dtype`, levels of 0 to 255 or planes last."""
    model = onnx.load(source)
    graph, kind = model.graph, helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    declared = [size.dim_value or "n" for size in graph.input[0].type.tensor_type.shape.dim]
    mean, std = 255 * np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).reshape(2, 3, 1, 1)
    for name, value in {"our_mean": mean if levels else 0 * mean, "our_std": std if levels else std / std}.items():
        graph.initializer.append(numpy_helper.from_array(value, name))
    first = [
        helper.make_node("Cast", ["given"], ["as_float"], to=TensorProto.FLOAT),
        helper.make_node("Transpose", ["as_float"], ["as_planes"], perm=(0, 3, 1, 2) if planes_last else (0, 1, 2, 3)),
        helper.make_node("Sub", ["as_planes", "our_mean"], ["as_centred"]),
        helper.make_node("Div", ["as_centred", "our_std"], [graph.input[0].name]),
    ]
    for position, node in enumerate(first):
        graph.node.insert(position, node)
    shape = shape or ([declared[axis] for axis in (0, 2, 3, 1)] if planes_last else declared)
    graph.input[0].CopyFrom(helper.make_tensor_value_info("given", kind, shape))
    if dtype == "float16":
        graph.node.append(helper.make_node("Cast", [graph.output[0].name], ["as_half"], to=kind))
        graph.output[0].CopyFrom(helper.make_tensor_value_info("as_half", kind, None))
    onnx.save(model, path)
    return path

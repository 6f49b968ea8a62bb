"""YuNet's graph with its twelve heads joined into three, which gives the same numbers sooner."""

import numpy as np
import onnx
from onnx import numpy_helper

from app.faces.graph import Graph

STRIDES = (8, 16, 32)
HEADS = ("cls", "obj", "bbox", "kps")
COLUMNS = 1 + 1 + 4 + 10


def join_heads(makers_file: bytes) -> bytes:
    """Its output has a row for each anchor: the log odds of a face and an object, a box, and landmarks."""
    model = onnx.load_from_string(makers_file)
    values = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    nodes = {node.output[0]: node for node in model.graph.node}

    def convolution_before(name: str) -> onnx.NodeProto:
        return nodes[name] if nodes[name].op_type == "Conv" else convolution_before(nodes[name].input[0])

    def joined(x: str, parts: list[onnx.NodeProto], **attributes: object) -> str:
        kernel, bias = (np.concatenate([values[part.input[i]] for part in parts]) for i in (1, 2))
        return graph.add("Conv", x, kernel, bias, **attributes)

    graph, features, rows = Graph(), [], []
    for stride in STRIDES:
        depthwise = [convolution_before(f"{head}_{stride}") for head in HEADS]
        pointwise = [nodes[node.input[0]] for node in depthwise]
        features.append(pointwise[0].input[0])
        x = joined(joined(features[-1], pointwise), depthwise, group=COLUMNS, pads=[1] * 4)
        x = graph.add("Transpose", x, perm=[0, 2, 3, 1])
        rows.append(graph.add("Reshape", x, np.array([-1, COLUMNS])))
    anchors = graph.add("Concat", *rows, axis=0)

    graph.nodes[:0] = model.graph.node[: 1 + max(map(list(nodes).index, features))]  # the trunk
    graph.constants += model.graph.initializer
    return graph.serialise(model.graph.input[0], anchors, opset=model.opset_import[0].version)

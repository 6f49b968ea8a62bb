"""YuNet's graph with its twelve heads joined into three, which gives the same numbers sooner."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from app.faces.graph import Graph

STRIDES = (8, 16, 32)
HEADS = ("cls", "obj", "bbox", "kps")
COLUMNS = 1 + 1 + 4 + 10


def join_heads(makers_file: bytes) -> bytes:
    """Its output has a row for each anchor: the log odds of a face and an object, a box, and landmarks."""
    model = onnx.load_from_string(makers_file)
    values = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    makers = {node.output[0]: node for node in model.graph.node}

    def convolution_before(name: str) -> onnx.NodeProto:
        return makers[name] if makers[name].op_type == "Conv" else convolution_before(makers[name].input[0])

    def joined(x: str, parts: list[onnx.NodeProto], **attributes: object) -> str:
        kernel, bias = (np.concatenate([values[part.input[i]] for part in parts]) for i in (1, 2))
        return graph.add("Conv", x, kernel, bias, **attributes)

    graph, features, rows = Graph(), [], []
    for stride in STRIDES:
        depthwise = [convolution_before(f"{head}_{stride}") for head in HEADS]
        pointwise = [makers[node.input[0]] for node in depthwise]
        features.append(pointwise[0].input[0])
        x = joined(joined(features[-1], pointwise), depthwise, group=COLUMNS, pads=[1] * 4)
        x = graph.add("Transpose", x, perm=[0, 2, 3, 1])
        rows.append(graph.add("Reshape", x, np.array([-1, COLUMNS])))
    anchors = helper.make_tensor_value_info(graph.add("Concat", *rows, axis=0), TensorProto.FLOAT, None)

    trunk = model.graph.node[: 1 + max(map(list(makers).index, features))]
    constants = [*model.graph.initializer, *graph.constants]
    whole = helper.make_graph([*trunk, *graph.nodes], "yunet", model.graph.input[:1], [anchors], constants)
    return bytes(helper.make_model(whole, opset_imports=model.opset_import, ir_version=8).SerializeToString())

"""PET-CGDNN (Zhang, Luo, Xu and Luo, 2021) as an ONNX graph. Its weights are random: only its speed is wanted."""

import numpy as np
import onnxruntime
from onnx import numpy_helper, parser

_GRAPH = """
<ir_version: 9, opset_import: ["": 17]>
pet_cgdnn (float[n, 2, 128] frames) => (float[n, 11] logits) {
    flat = Flatten(frames)
    phase = Gemm(flat, turn)
    cosine = Cos(phase)
    sine = Sin(phase)
    i, q = Split<axis = 1>(flat)
    ic = Mul(i, cosine)
    qs = Mul(q, sine)
    qc = Mul(q, cosine)
    is = Mul(i, sine)
    new_i = Add(ic, qs)
    new_q = Sub(qc, is)
    joined = Concat<axis = 1>(new_i, new_q)
    shape = Constant<value = int64[3] {-1, 2, 128}>()
    turned = Reshape(joined, shape)
    wide = Conv(turned, first)
    wide_on = Relu(wide)
    slim = Conv(wide_on, second)
    slim_on = Relu(slim)
    steps = Transpose<perm = [2, 0, 1]>(slim_on)
    states, last = GRU<hidden_size = 128, linear_before_reset = 1>(steps, inward, recurrent)
    summary = Flatten<axis = 2>(last)
    logits = Gemm(summary, dense)
}
"""
_SHAPES = {
    "turn": (256, 1),
    "first": (75, 2, 8),
    "second": (25, 75, 5),
    "inward": (1, 384, 25),
    "recurrent": (1, 384, 128),
    "dense": (128, 11),
}


def session() -> onnxruntime.InferenceSession:
    """On one thread. It takes `frames` as (frame, I or Q, sample)."""
    model, rng = parser.parse_model(_GRAPH), np.random.default_rng(0)
    for name, shape in _SHAPES.items():
        model.graph.initializer.append(numpy_helper.from_array(rng.normal(0, 0.05, shape).astype(np.float32), name))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)

"""The training loop and the ONNX export that both networks share."""

from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

CHECKPOINT_STEPS = 500


def fast_precision() -> torch.autocast:
    """bfloat16, on processors that are likely to have it."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.backends.cpu.get_cpu_capability() == "AVX512")


def pair_loss(cosines: Tensor, temperature: float) -> Tensor:
    """Each row must pick out the column of its own number, and the other way round."""
    similarity = cosines / temperature
    truth = torch.arange(len(cosines))
    return (functional.cross_entropy(similarity, truth) + functional.cross_entropy(similarity.T, truth)) / 2


def fit(net: nn.Module, batch_loss: Callable[[], Tensor], steps: int, checkpoint: Path, peak_rate: float) -> None:
    """Train `net` in place, resuming from `checkpoint` if there is one."""
    matrices = [p for p in net.parameters() if p.ndim > 1]
    others = [p for p in net.parameters() if p.ndim <= 1]
    optimiser = torch.optim.AdamW(
        [{"params": matrices, "weight_decay": 0.03}, {"params": others, "weight_decay": 0.0}], fused=True
    )
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        net.load_state_dict(saved["net"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    progress, total = trange(done + 1, steps + 1, desc=checkpoint.stem, mininterval=20), 0.0
    for step in progress:
        for group in optimiser.param_groups:
            group["lr"] = peak_rate * min(step / 200, 1.0, 1.4 * (1.005 - step / steps))
        loss = batch_loss()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        total += loss.item()
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            progress.set_postfix(loss=total / CHECKPOINT_STEPS, refresh=False)
            total = 0.0
            state = {"net": net.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    net.eval()


def export(net: nn.Module, inputs: dict[str, Tensor], class_names: list[str], path: Path) -> None:
    """Write `net` for any batch size, with the names that its logits stand for."""
    batch = torch.export.Dim("batch")
    program = torch.onnx.export(
        net.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=["embedding", "logits"],
        dynamic_shapes=[{0: batch} for _ in inputs],
        opset_version=18,
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter records source paths, which do not belong in shipped weights.
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    onnx.helper.set_model_props(model, {"classes": ",".join(class_names)})
    onnx.save(model, path)

"""Runs a case with each library. A contender imports only its own."""

from collections.abc import Callable

import numpy as np

from benchmarks.harness.programs import Trial
from benchmarks.peers.models.case import Array, Case, Node

Call = Callable[[], Array]


def _with_tpal(case: Case, threads: int) -> Call:
    import tpal

    module = tpal.compile(case.mlir)
    (function,) = (module[name] for name in module)
    return lambda: np.asarray(function(*case.arguments))


def _with_ort(case: Case, threads: int) -> Call:
    import onnxruntime

    from benchmarks.peers.models.graphs import Graph

    model: object = case.onnx
    arguments = case.arguments
    if isinstance(node := case.onnx, Node):
        shapes = {f"input{i}": x.shape for i, x in enumerate(node.inputs)}
        op = Graph()
        op(node.kind, *shapes, *node.weights, **node.attributes)
        model, arguments = op.finish(shapes, opset=20).SerializeToString(), node.inputs
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    settings.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, settings)
    feed = dict(zip((x.name for x in session.get_inputs()), arguments, strict=True))
    return lambda: np.asarray(session.run(None, feed)[0])


def _with_iree(case: Case, threads: int) -> Call:
    import iree.runtime as iree

    iree.flags.parse_flags(f"--task_topology_group_count={threads}")
    config = iree.Config("local-task" if threads > 1 else "local-sync")
    code = iree.VmModule.mmap(config.vm_instance, str(case.iree))
    name = next(each for each in code.function_names if not each.startswith("__"))
    function = iree.load_vm_module(code, config)[name]
    inputs = [iree.asdevicearray(config.device, each) for each in case.arguments]
    return lambda: np.asarray(function(*inputs).to_host())


_RUNNERS: dict[str, Callable[[Case, int], Call]] = {
    "tpal": _with_tpal,
    "ort": _with_ort,
    "iree": _with_iree,
    "openblas": lambda case, _: case.answer,
}


def prepare(make: Callable[[], Case], library: str, threads: int = 0) -> Trial:
    case = make()
    answer = case.answer()
    slack = case.tolerance * np.abs(answer).max()

    def check(result: Array) -> bool:
        if library == "ort" and isinstance(case.onnx, Node):
            result = case.onnx.to_our_layout(result)
        return result.shape == answer.shape and np.allclose(result, answer, 0, slack)

    return Trial(_RUNNERS[library](case, threads), check)

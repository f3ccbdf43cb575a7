"""Checks FOLDER/model.onnx, and runs it on each batch in FOLDER.

A batch is raw bytes, named I_N_H_W.images, or raw float32, named I_N_F.numbers or I_N_H_W_C.floats.
Each output is written beside it, as raw float32 in I.OUTPUT, or a failure's message in I.error.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort


def inputs_of(graph: onnx.GraphProto) -> set[str]:
    names = {name for node in graph.node for name in node.input}
    return names.union(*(inputs_of(a.g) for node in graph.node for a in node.attribute if a.HasField("g")))


def main(folder: Path) -> None:
    model = folder / "model.onnx"
    onnx.checker.check_model(model, full_check=True)
    assert [opset.domain for opset in onnx.load(model).opset_import] == [""]
    graph = onnx.load(model).graph
    unused = {constant.name for constant in graph.initializer} - inputs_of(graph)
    assert not unused, f"ONNX Runtime warns of {unused}"
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(model, options)
    for path in [*folder.glob("*.images"), *folder.glob("*.numbers"), *folder.glob("*.floats")]:
        index, *shape = map(int, path.stem.split("_"))
        if path.suffix == ".images":
            batch = {"image": np.fromfile(path, np.uint8).reshape(*shape, 3)}
        else:
            batch = {"numbers" if path.suffix == ".numbers" else "image": np.fromfile(path, "<f4").reshape(shape)}
        try:
            results = session.run(None, batch)
        except Exception as error:  # ONNX Runtime's have no common base
            (folder / f"{index}.error").write_text(str(error))
            continue
        for output, result in zip(session.get_outputs(), results, strict=True):
            result.astype("<f4").tofile(folder / f"{index}.{output.name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

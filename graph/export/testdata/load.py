"""Loads FOLDER/model.* as the docs do, checks that all agree, and prints what they hold."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open


def main(folder: Path) -> None:
    with safe_open(folder / "model.safetensors", "numpy") as file:
        metadata = file.metadata()
        weights = {name: file.get_tensor(name) for name in file.keys()}

    text = json.loads((folder / "model.json").read_text("utf-8"))
    from_json = {name: np.float32(t["data"]).reshape(t["shape"]) for name, t in text["tensors"].items()}
    from_csv = {name: np.full_like(w, np.nan) for name, w in weights.items()}
    with open(folder / "model.csv", newline="") as table:
        for name, *index, value in list(csv.reader(table))[1:]:
            from_csv[name][tuple(int(i) for i in index if i)] = value
    from_npz = dict(np.load(folder / "model.npz"))
    assert json.loads(str(from_npz.pop("__metadata__"))) == {k: v for k, v in text.items() if k != "tensors"}
    for other in (from_npz, from_json, from_csv):
        assert other.keys() == weights.keys()
        for name, w in weights.items():
            np.testing.assert_array_equal(other[name], w, strict=True)

    del metadata["checksum"]
    assert {p.key: p.value for p in onnx.load(folder / "model.onnx").metadata_props} == metadata
    assert text["classes"] == json.loads(metadata["classes"])
    assert text["settings"] == json.loads(metadata["settings"])
    json.dump({"classes": text["classes"], "weights": {name: w.ravel().tolist() for name, w in weights.items()}}, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

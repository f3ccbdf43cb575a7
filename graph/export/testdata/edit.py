"""Edits FOLDER/model.npz and model.json as a user might, well and badly, and saves each result beside them."""

import json
import sys
from pathlib import Path

import numpy as np

W = "dendrite/synapse/w"


def main(folder: Path) -> None:
    arrays = dict(np.load(folder / "model.npz"))
    model = json.loads((folder / "model.json").read_text("utf-8"))
    w = np.arange(arrays[W].size).reshape(arrays[W].shape) - 30

    def save(name: str, value: np.ndarray, key: str = W, flat: bool = True) -> None:
        np.savez(folder / f"{name}.npz", **arrays | {key: value})
        tensor = {"shape": value.shape, "data": (value.ravel() if flat else value).tolist()}
        edited = model | {"tensors": model["tensors"] | {key: tensor}}
        (folder / f"{name}.json").write_text(json.dumps(edited, indent=1))

    for dtype in ("<f2", "<f4", "<f8", ">f8", "<i1", ">i2", "<i8"):
        save("good-" + dtype.replace("<", "little").replace(">", "big"), w.astype(dtype))
    save("good-fortran", np.asfortranarray(w), flat=False)
    np.savez_compressed(folder / "good-compressed.npz", **arrays | {W: w})
    np.savez(folder / "bare.npz", **{k: v for k, v in (arrays | {W: w}).items() if k != "__metadata__"})

    save("name", w, key="dendrite/synapse/W")
    save("shape", w.T)
    save("nan", np.where(w == -19, np.nan, w))
    save("large", np.where(w == -19, 1e39, w))
    save("infinite", np.where(w == -19, -np.inf, w))
    np.savez(folder / "missing.npz", **{k: v for k, v in arrays.items() if k != W})
    np.savez(folder / "complex.npz", **arrays | {W: w * 1j})
    np.savez(folder / "pickled.npz", arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Runs docs/avs144.py with the weights in FOLDER/model.onnx, an .npz, on images named as for run_onnx.py."""

import sys
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "docs"))
import avs144  # noqa: E402


def main(folder: Path) -> None:
    weights = dict(np.load(folder / "model.onnx"))
    for path in folder.glob("*.images"):
        index, *shape = map(int, path.stem.split("_"))
        images = np.fromfile(path, np.uint8).reshape(*shape, 3)
        answers = [avs144.probabilities(weights, image, threshold=3) for image in images]
        np.array(answers, "<f4").tofile(folder / f"{index}.probabilities")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

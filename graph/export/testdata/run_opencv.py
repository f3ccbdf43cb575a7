"""Runs FOLDER/model.onnx in OpenCV's DNN module, on batches of images named as for run_onnx.py."""

import sys
from pathlib import Path

import cv2
import numpy as np


def main(folder: Path) -> None:
    cv2.setNumThreads(1)
    net = cv2.dnn.readNetFromONNX(str(folder / "model.onnx"))
    names = net.getUnconnectedOutLayersNames()
    for path in folder.glob("*.images"):
        index, *shape = map(int, path.stem.split("_"))
        net.setInput(np.fromfile(path, np.uint8).reshape(*shape, 3))
        for name, result in zip(names, net.forward(names), strict=True):
            result.astype("<f4").tofile(folder / f"{index}.{name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

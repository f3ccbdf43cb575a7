"""The model avs144 in NumPy, at its default settings. training.md describes each step."""

from collections.abc import Mapping

import numpy as np
from numpy import ndarray as Array

RING = [(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)]  # (x, y), anticlockwise from the right


def ring(p: Array) -> Array:
    """Each window's neighbours: [H, W, ...] -> [8, H-2, W-2, ...]."""
    height, width = p.shape[:2]
    return np.stack([p[1 + y : height - 1 + y, 1 + x : width - 1 + x] for x, y in RING])


def differences(p: Array) -> Array:
    return abs(ring(p) - p[1:-1, 1:-1])


def flanked(alike: Array) -> Array:
    """Whether two of the eight neighbours, at least 135 degrees apart, are alike."""
    return (alike & (np.roll(alike, 3, 0) | np.roll(alike, 4, 0))).any(0)


def speckled(green: Array) -> bool:
    spikes = np.isin(green[1:-1, 1:-1], (0, 255)) & (differences(green) > 48).all(0)
    return 300 * spikes.sum() >= green.size


def despeckle(p: Array) -> Array:
    """Mends salt and pepper in one channel."""
    alike = ring(np.pad(p, 1, constant_values=-1)) == p
    chained = flanked(alike & ring(np.pad(flanked(alike), 1)))
    bad = np.isin(p, (0, 255)) & ~chained
    around = ring(np.pad(np.where(bad, np.nan, p), 1, constant_values=np.nan))
    gaps = np.tile(np.nan_to_num(abs(around[:4] - around[4:]), nan=np.inf), (2, 1, 1))
    used = (gaps == gaps.min(0)) & ~np.isnan(around)  # without a whole pair, every neighbour that is left
    mean = np.where(used, around, 0).sum(0) / np.maximum(used.sum(0), 1)
    return np.where(bad & used.any(0), (mean + 0.5).astype(int), p)


def shaded(green: Array) -> bool:
    dy, dx = (-(-side // 32) for side in green.shape)
    y, x = np.ogrid[0 : green.shape[0] - 2 * dy : dy, 0 : green.shape[1] - 2 * dx : dx]
    near = abs(green[y, x + 1] - green[y, x]) + abs(green[y + 1, x] - green[y, x])
    far = abs(green[y, x + 2 * dx] - green[y, x]) + abs(green[y + 2 * dy, x] - green[y, x])
    votes = np.sign(far - near)[near > 0]
    return votes.sum() > 4 * np.sqrt(abs(votes).sum())


def halve(image: Array) -> Array:
    for _ in range(2):
        taps = [1, 8, 14, 8, 1] if len(image) % 2 else [4, 12, 12, 4]
        rows = 2 * np.arange(len(image) // 2) - 1
        image = sum(tap * image.take(rows + i, 0, mode="clip") for i, tap in enumerate(taps)).swapaxes(0, 1)
    return (image + 512) // 1024


def focus(image: Array) -> tuple[Array, list[int]]:
    """The scale at which a shaded image is seen, and each neighbour's threshold there."""
    scales = []
    while True:
        height, width = image.shape[:2]
        inside = image[height // 16 : height - height // 16, width // 16 : width - width // 16]  # clear of any frame
        d = differences(inside)[::2].max(-1)
        total, squares = max(int(d.sum()), 1), int((d * d).sum())
        scales.append((16 ** len(scales) * squares, image, [7 * squares // (10 * total), squares // total] * 4))
        if max(height, width) <= 90 or min(height, width) < 6:
            return max(scales, key=lambda scale: scale[0])[1:]
        image = halve(image)


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def probabilities(weights: Mapping[str, Array], image: Array, threshold: int = 0) -> Array:
    """The classes' probabilities for an image of bytes, [H, W, 3]. The threshold is the model's setting."""
    image = image.astype(int)
    if speckled(image[..., 1]):
        image = np.dstack([despeckle(image[..., channel]) for channel in range(3)])
    image, thresholds = focus(image) if shaded(image[..., 1]) else (image, [threshold] * 8)

    alike = np.moveaxis(differences(image), 0, -1) <= thresholds  # [y, x, channel, 8]
    x = np.concatenate([image[1:-1, 1:-1, :, None] >= 128, alike], -1)
    synapse = sigmoid(5 * (weights["dendrite/synapse/w"] * x[..., None, :] - weights["dendrite/synapse/q"]))
    branch = synapse.prod(-1)
    membrane = branch[..., 0::2] + branch[..., 1::2]
    soma = sigmoid(10 * (membrane - 0.5)) * (alike.any(-1) & ~alike.all(-1))[..., None]
    pool = soma.sum((0, 1), dtype=float)  # [channel, soma]
    cone = ((pool + 1) / (pool + 1).sum(1, keepdims=True)).prod(0)

    evidence = np.log(cone) - np.log(cone).mean()
    length = np.sqrt((evidence**2).mean() + 1e-8)
    hidden = np.maximum(evidence / length @ weights["network/0/w"] + weights["network/0/b"], 0)
    logits = length * (hidden @ weights["network/1/w"] + weights["network/1/b"])
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()

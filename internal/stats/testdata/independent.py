"""Writes SciPy's answers to the tests of independent samples. Run: python independent.py > independent.jsonl"""

import json

import numpy as np
from scipy import stats


def show(test: str, values: list[np.ndarray], statistic: float, p: float) -> None:
    record = {"test": test, "values": [v.tolist() for v in values], "statistic": float(statistic), "p": float(p)}
    print(json.dumps(record, separators=(",", ":")))


def scatter(*samples: np.ndarray) -> float:
    vectors = [np.exp(2j * np.radians(sample)) for sample in samples]
    mean = np.concatenate(vectors).mean()
    return sum(len(z) * abs(z.mean() - mean) ** 2 for z in vectors)


random = np.random.default_rng(1)
for sizes in [(1, 1), (1, 5), (3, 3), (4, 7), (8, 8), (60, 8), (9, 9), (30, 21), (3, 4, 5), (9, 2, 20, 11)]:
    for levels, step in [(4, 1), (100_000, 0), (100_000, 40_000), (100_000, 100_000)]:
        samples = [random.integers(0, levels, n) + i * step for i, n in enumerate(sizes)]
        if len(sizes) == 2:
            show("mann-whitney", samples, *stats.mannwhitneyu(*samples))
        else:
            show("kruskal-wallis", samples, *stats.kruskal(*samples))
for sizes in [(2, 4), (3, 3), (7, 5), (7, 7), (3, 2, 4)]:
    for step in [0, 25]:
        samples = [(random.integers(-20, 20, n) + i * step) % 180 for i, n in enumerate(sizes)]
        result = stats.permutation_test(samples, scatter, alternative="greater", n_resamples=np.inf)
        show("axial", samples, result.statistic, result.pvalue)

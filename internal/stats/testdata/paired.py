"""Writes paired.jsonl: SciPy's answers to the paired tests. Run: python paired.py > paired.jsonl"""

import json

import numpy as np
from scipy import stats


def show(test: str, values: np.ndarray, statistic: float, p: float) -> None:
    record = {"test": test, "values": values.tolist(), "statistic": float(statistic), "p": float(p)}
    print(json.dumps(record, separators=(",", ":")))


random = np.random.default_rng(1)
for n in [2, 3, 5, 10, 13, 14, 30, 50, 51]:
    distinct = (random.permutation(n) + 1) * random.choice([-1, 1, 1], n)
    tied = random.choice([-2, -1, 1, 2, 3], n)
    for d in [distinct, np.abs(distinct), tied, np.append(distinct[1:], 0), np.append(tied[1:], 0)]:
        show("wilcoxon", d[None], *stats.wilcoxon(d))
for n, k in [(2, 3), (3, 4), (10, 6), (12, 12)]:
    for levels in [3, 1000]:
        blocks = random.integers(0, levels, (n, k)) + np.arange(k) // 2
        show("friedman", blocks, *stats.friedmanchisquare(*blocks.T))

"""CALF's permutation test, and read counting."""

import gzip
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

from benchmarks.harness import Comparison, measure
from markerbook import CALFClassifier
from markerbook.datasets.jeffries import load_psychosis_cohort
from markerbook.evaluation.splits import permutations
from markerbook.metrics.binary import auc
from markerbook.studies.jeffries2016.fastq import count_matches
from markerbook.studies.jeffries2016.refits import permutation_test


def scipy_auc(X: np.ndarray, y: np.ndarray) -> float:
    """The search with one vectorised t test per step."""
    score, best, unused = np.zeros(len(y)), 1.0, np.arange(X.shape[1])
    for _ in range(6):
        candidates = score[:, None] + np.hstack([X[:, unused], -X[:, unused]])
        p = ttest_ind(candidates[y == 1], candidates[y == 0], equal_var=False).pvalue
        chosen = int(np.argmax(p <= np.nanmin(p) * (1 + 1e-9)))
        if p[chosen] >= best:
            break
        score, best = candidates[:, chosen], p[chosen]
        unused = np.delete(unused, chosen % len(unused))
    return auc(y, score if score[y == 1].mean() > score[y == 0].mean() else -score)


def scipy_null(X: np.ndarray, y: np.ndarray, count: int) -> list[float]:
    return [scipy_auc(X, y[order]) for order in permutations(np.zeros(len(y)), count, 0)]


def permutation_tests() -> Iterator[Comparison]:
    cohort, rng = load_psychosis_cohort(), np.random.default_rng(0)
    y = cohort.progressed.to_numpy()
    inputs = {
        f"{cohort.provenance.kind} cohort": (cohort.markers.to_numpy(), y, 1000, 20),
        "10 x samples": (rng.normal(size=(10 * len(y), 136)), np.tile(y, 10), 300, None),
    }
    for name, (X, labels, count, target) in inputs.items():
        ours, test = measure(
            partial(permutation_test, CALFClassifier(), X, labels, n_permutations=count)
        )
        peer, null = measure(partial(scipy_null, X, labels, count), repeats=1)
        # Rounding can make or break a tie between two people's sums.
        np.testing.assert_allclose(test.null, null, atol=1e-3)
        shape = f"{name}, {X.shape[0]} x {X.shape[1]:,}, {count:,} permutations"
        yield Comparison(
            "CALF permutation test", shape, ours, "scipy ttest_ind per step", peer, target
        )


def automaton_counts(path: Path, sequences: pd.Series) -> list[int]:
    import ahocorasick

    automaton, counts = ahocorasick.Automaton(), [0] * len(sequences)
    for position, sequence in enumerate(sequences):
        automaton.add_word(sequence, position)
    automaton.make_automaton()
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        for _, read, _, _ in zip(*[file] * 4, strict=True):
            for position in {position for _, position in automaton.iter(read)}:
                counts[position] += 1
    return counts


def read_counting() -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    bases = ["".join(row) for row in rng.choice(list("ACGT"), (22_588, 29))]
    sequences = pd.Series([each[:22] for each in bases[:2588]])
    # As in a real library, a few sequences make up most reads.
    inserts = sequences.to_numpy()[rng.zipf(1.3, 20_000) % 2588]
    text = "".join(
        f"@read\n{a}{b}\n+\n{'E' * 51}\n" for a, b in zip(inserts, bases[2588:], strict=True)
    )
    with TemporaryDirectory() as folder:
        for name, copies in (("small.fq", 1), ("large.fq", 100), ("large.fq.gz", 100)):
            path = Path(folder) / name
            block = gzip.compress(text.encode(), 6) if name.endswith(".gz") else text.encode()
            with path.open("wb") as file:
                file.writelines([block] * copies)
            ours, counts = measure(partial(count_matches, path, sequences))
            shape = f"{20_000 * copies:,} reads{', gzip' if name.endswith('.gz') else ''}"
            try:
                peer, expected = measure(partial(automaton_counts, path, sequences), repeats=2)
            except ImportError:
                yield Comparison("Read counting", shape, ours, "pyahocorasick")
                continue
            assert counts.tolist() == expected
            yield Comparison("Read counting", shape, ours, "pyahocorasick", peer)


def comparisons() -> Iterator[Comparison]:
    yield from permutation_tests()
    yield from read_counting()

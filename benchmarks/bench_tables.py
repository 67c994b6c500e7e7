"""Users' tables and saved models.

Each reader's peer is the faster of pandas and pyarrow, told the separator and the missing-value
marks that ``read_table`` finds for itself. Commands are timed from start to exit.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.csv
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Comparison, measure
from markerbook import LogisticElasticNet, read_table, save_model

MARKS = ["", "NA", "<LOD"]
SCORE_WITH_A_PICKLE = """
import pickle, sys, pandas as pd
model = pickle.load(open("model.pickle", "rb"))
table = pd.read_csv("new.csv", index_col=0, usecols=["id", *model.feature_names_in_])
scores = model.decision_function(table[model.feature_names_in_])
pd.Series(scores, table.index, name="score").to_csv(sys.stdout)
"""


def numbers(n_rows: int, n_columns: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(8, 2, (n_rows, n_columns)).round(5)
    return pd.DataFrame(values).add_prefix("m").rename(index="S{}".format).rename_axis("id")


def text_readers(path: Path, sep: str, decimal: str) -> dict[str, Callable[[], pd.DataFrame]]:
    options = (
        pyarrow.csv.ReadOptions(use_threads=False, block_size=1 << 24),
        pyarrow.csv.ParseOptions(delimiter=sep),
        pyarrow.csv.ConvertOptions(null_values=MARKS, decimal_point=decimal),
    )
    return {
        "pandas": partial(pd.read_csv, path, sep=sep, decimal=decimal, na_values=MARKS),
        "pyarrow": lambda: pyarrow.csv.read_csv(path, *options).to_pandas(use_threads=False),
    }


def reading(label: str, path: Path, peers: dict[str, Callable[[], pd.DataFrame]]) -> Comparison:
    ours, table = measure(partial(read_table, path))
    timings = {}
    for name, peer in peers.items():
        timings[name], expected = measure(peer, repeats=2)
        np.testing.assert_allclose(table.iloc[:, 1:], expected.iloc[:, 1:], rtol=1e-12)
    fastest = min(timings, key=lambda name: timings[name].seconds)
    shape = f"{label}, {len(table):,} x {table.shape[1] - 1:,}"
    return Comparison("read_table", shape, ours, fastest, timings[fastest], target=1)


def readers(folder: Path) -> Iterator[Comparison]:
    path = folder / "table.csv"
    for shape in ((100, 50), (500, 3000), (100, 20_000), (50_000, 50)):
        numbers(*shape).to_csv(path)
        yield reading("CSV", path, text_readers(path, ",", "."))
    table = numbers(500, 3000)
    table.mask(table < 5).to_csv(path, sep=";", decimal=",", na_rep="<LOD")
    yield reading("decimal commas and `<LOD`", path, text_readers(path, ";", ","))
    table.reset_index().to_parquet(path := folder / "table.parquet")
    yield reading("Parquet", path, {"pandas": partial(pd.read_parquet, path)})
    numbers(500, 250).to_excel(path := folder / "table.xlsx")
    peer = partial(pd.read_excel, path, engine="calamine")
    yield reading("Excel", path, {"pandas with calamine": peer})


def python(folder: Path, *arguments: str) -> list[str]:
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def predictions(folder: Path) -> Iterator[Comparison]:
    X = numbers(200, 20)
    y = X.sum(axis=1) > 160
    model, twin = LogisticElasticNet(0.0, 0.1).fit(X, y), LogisticRegression(max_iter=999).fit(X, y)
    twin.coef_[0], twin.intercept_[0] = model.coef_, model.intercept_
    save_model(model, folder / "model.json")
    (folder / "model.pickle").write_bytes(pickle.dumps(twin))
    command = ("-m", "markerbook", "predict", "model.json", "new.csv")
    for shape in ((100, 50), (500, 3000), (50_000, 50)):
        numbers(*shape).to_csv(folder / "new.csv")
        ours, printed = measure(partial(python, folder, *command))
        peer, expected = measure(partial(python, folder, "-c", SCORE_WITH_A_PICKLE))
        scores = ([float(line.split(",")[1]) for line in it[1:]] for it in (printed, expected))
        np.testing.assert_allclose(*scores, atol=1e-9)
        label = "20 markers, {:,} x {:,}".format(*shape)
        yield Comparison("markerbook predict", label, ours, "pandas and a pickle", peer, target=2)


def comparisons() -> Iterator[Comparison]:
    with TemporaryDirectory() as scratch:
        yield from readers(Path(scratch))
        yield from predictions(Path(scratch))

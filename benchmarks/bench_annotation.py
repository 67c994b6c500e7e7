"""Genes and networks.

The peers igraph and gseapy are optional: ``pip install igraph gseapy``.
"""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu
from scipy.stats import false_discovery_control, hypergeom
from sklearn.neighbors import NearestNeighbors

from benchmarks.harness import Comparison, measure
from markerbook.annotation.coexpression import mutual_rank_edges
from markerbook.annotation.enrichment import (
    benjamini_hochberg,
    over_representation,
    over_representation_in,
)
from markerbook.annotation.gene_sets import GeneSets
from markerbook.annotation.network import Network
from markerbook.datasets.catalogue import find_source
from markerbook.datasets.r_files import read_r_data, read_r_table

GENES = np.array([f"G{i:05}" for i in range(20_000)], object)


def comparisons() -> Iterator[Comparison]:
    yield mutual_ranks(20_000, 64)
    yield eccentricity("500 nodes, 1,400 edges", nx.gnm_random_graph(500, 1400, 0))
    yield eccentricity("5,000 nodes, scale-free", nx.barabasi_albert_graph(5000, 5, 0))
    yield enrichment_of_one_list()
    yield enrichment_of_random_lists(50)
    if path := find_source("string_links").locate():
        yield r_table(path)
    else:
        print("The R table is not timed: run `markerbook data string_links` first.")


def mutual_ranks(n_genes: int, n_samples: int) -> Comparison:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n_genes, 8)) @ rng.normal(size=(8, n_samples))
    values += rng.normal(size=values.shape)

    def by_nearest_neighbours() -> set[tuple[int, int]]:
        unit = values - values.mean(axis=1, keepdims=True)
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
        distance, partner = NearestNeighbors(n_neighbors=399).fit(unit).kneighbors()
        rank = np.where(1 - distance**2 / 2 > 0.4, np.arange(1, 400), 400)
        ranks = csr_array((rank.ravel(), partner.ravel(), np.arange(n_genes + 1) * 399))
        products = triu(ranks.multiply(ranks.T), format="coo")
        return set(zip(*np.array(products.coords)[:, products.data < 400], strict=True))

    ours, edges = measure(lambda: mutual_rank_edges(pd.DataFrame(values)), 2)
    peer, expected = measure(by_nearest_neighbours, 2)
    assert set(zip(edges["gene_a"], edges["gene_b"], strict=True)) == expected
    size = f"{n_genes:,} genes, {n_samples} samples"
    return Comparison("Mutual ranks", size, ours, "scikit-learn neighbours", peer, 2)


def eccentricity(description: str, graph: nx.Graph) -> Comparison:
    network = Network.from_edges(*zip(*graph.edges, strict=True))
    ours, scores = measure(network.eccentricity)
    peer = None
    if find_spec("igraph"):
        peer, expected = measure(partial(_igraph_scores, _igraph_of(network)))
        np.testing.assert_allclose(scores, expected)
    return Comparison("Eccentricity", description, ours, "igraph", peer, 2)


def enrichment_of_one_list() -> Comparison:
    mapping, query = _terms(), list(GENES[::17])
    ours, table = measure(lambda: over_representation(query, GeneSets.from_mapping(mapping)))
    peer = None
    if find_spec("gseapy"):
        import gseapy

        peer, found = measure(lambda: gseapy.enrich(query, mapping, outdir=None, no_plot=True), 2)
        expected = found.results.set_index("Term")["Adjusted P-value"]
        np.testing.assert_allclose(table["p_adjusted"], expected[table.index], rtol=1e-6)
    return Comparison("Enrichment", "1 list, 4,000 terms", ours, "gseapy", peer, 2)


def enrichment_of_random_lists(n_lists: int) -> Comparison:
    sets, lists = GeneSets.from_mapping(_terms()), _random_lists(n_lists, 0.05)

    def by_scipy() -> list[np.ndarray]:
        held = lists[sets.genes].to_numpy(int)
        counts, sizes = held @ sets.members.T, sets.sizes.to_numpy()
        return [
            false_discovery_control(hypergeom.sf(k[k > 0] - 1, len(sets.genes), sizes[k > 0], n))
            for k, n in zip(counts, held.sum(axis=1), strict=True)
        ]

    ours, adjusted = measure(lambda: benjamini_hochberg(over_representation_in(lists, sets)))
    peer, expected = measure(by_scipy, 1)
    np.testing.assert_allclose(adjusted.iloc[-1].dropna(), expected[-1], rtol=1e-6)
    return Comparison("Enrichment", f"{n_lists} lists, 4,000 terms", ours, "SciPy", peer, 2)


def r_table(path: Path) -> Comparison:
    ours, table = measure(lambda: read_r_table(path))
    peer, objects = measure(lambda: read_r_data(path), 1)
    assert (table.to_numpy() == objects["association"].to_numpy()).all()
    return Comparison("Reading an R table", "STRING, 648,304 rows", ours, "rdata", peer, 2)


def _terms() -> dict[str, list[str]]:
    rng = np.random.default_rng(0)
    sizes = np.geomspace(10, 500, 4000).astype(int)
    return {f"T{i}": list(rng.choice(GENES, n, replace=False)) for i, n in enumerate(sizes)}


def _random_lists(n_lists: int, share: float) -> pd.DataFrame:
    held = np.random.default_rng(1).random((n_lists, len(GENES)), np.float32) < share
    return pd.DataFrame(held, columns=GENES)


def _igraph_of(network: Network):
    import igraph

    return igraph.Graph(len(network.genes), np.transpose(triu(network.adjacency).nonzero()))


def _igraph_scores(graph) -> np.ndarray:
    component = np.array(graph.connected_components().membership)
    return np.bincount(component)[component] / (graph.vcount() * np.array(graph.eccentricity()))

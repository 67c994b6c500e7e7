"""A user's files as databases, in the form that ``databases`` gives the catalogued ones.

``original`` declares that a file is the very release that a paper used.
"""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from markerbook.annotation.gene_sets import GeneSets
from markerbook.annotation.mirna_names import MirnaNames
from markerbook.annotation.network import Network
from markerbook.annotation.targets import Targets
from markerbook.datasets.genes.databases import load_entrez_symbols, load_refseq_symbols
from markerbook.datasets.genes.formats import read_coxpresdb, read_gmt, read_mirdb
from markerbook.datasets.genes.user_tables import (
    gene_symbols,
    read_edges,
    read_expression,
    read_mirna_lists,
)
from markerbook.datasets.provenance import DataKind, Provenance
from markerbook.datasets.serum_mirna import is_detected, load_dementia_cohort
from markerbook.errors import InputError, some_of


class UserDatabases:
    """Reads a user's files, and keeps in ``unmatched`` what could not be given a gene symbol."""

    def __init__(self, names: MirnaNames, original: bool = False) -> None:
        self.names, self.original = names, original
        self.unmatched: dict[str, list[str]] = {}

    def mirdb(self, path: str, min_score: float) -> tuple[Targets, Provenance]:
        sets, transcripts = read_mirdb(path, min_score, load_refseq_symbols())
        self.unmatched["miRDB transcripts without a gene symbol"] = transcripts
        content = f"miRDB targets with a score above {min_score:g}"
        return Targets.named(sets, self.names), self._provenance(path, content)

    def targets(
        self, path: str, columns: Sequence[str], min_score: float | None = None
    ) -> tuple[Targets, Provenance]:
        """An edge table whose ``columns`` are the miRNA, the gene and perhaps a score."""
        edges = self._edges(path, columns, min_score)
        sets = GeneSets.from_pairs(edges["first"], edges["second"])
        return Targets.named(sets, self.names), self._provenance(path, "miRNA targets")

    def network(
        self, path: str, columns: Sequence[str], min_score: float | None = None
    ) -> tuple[Network, Provenance]:
        """An edge table whose ``columns`` are two genes and perhaps a score."""
        edges = self._edges(path, columns, min_score)
        network = Network.from_edges(edges["first"], edges["second"])
        return network, self._provenance(path, "Links between genes")

    def coxpresdb(
        self, path: str, max_rank: float, min_correlation: float, symbols_file: str | None = None
    ) -> tuple[Network, Provenance]:
        """``symbols_file`` has the columns GeneID and Symbol, as NCBI's gene_info does."""
        if symbols_file:
            table = read_edges(symbols_file, ["GeneID", "Symbol"]).drop_duplicates("first")
            symbols = table.set_index("first")["second"]
        else:
            symbols = load_entrez_symbols()
        ids = read_coxpresdb(path, max_rank, min_correlation)[["gene_a", "gene_b"]]
        if ids.empty:
            raise InputError(
                f"{path} has no pair with a mutual rank below {max_rank:g} "
                f"and r above {min_correlation:g}."
            )
        unknown = sorted(set(ids.to_numpy().ravel()) - set(symbols.index))
        self.unmatched["COXPRESdb ids without a gene symbol"] = unknown
        named = pd.DataFrame({end: ids[end].map(symbols) for end in ids}).dropna()
        if named.empty:
            raise InputError(
                f"{path}: the ids {some_of(unknown)} have no symbol. Is it the human archive?"
            )
        network = Network.from_edges(named["gene_a"], named["gene_b"])
        return network, self._provenance(path, "COXPRESdb co-expression")

    def expression(self, path: str) -> tuple[pd.DataFrame, Provenance]:
        return read_expression(path), self._provenance(path, "Gene expression")

    def gene_sets(self, path: str) -> tuple[GeneSets, Provenance]:
        pairs = read_gmt(path).pairs()
        sets = GeneSets.from_pairs(pairs["name"], gene_symbols(pairs["gene"]))
        return sets, self._provenance(path, "Gene sets")

    def _edges(self, path: str, columns: Sequence[str], min_score: float | None) -> pd.DataFrame:
        edges = read_edges(path, columns, min_score)
        cells = pd.Series(pd.unique(edges.to_numpy().ravel()))
        dates = cells[cells.str.fullmatch(r"\d\d?-[A-Z]{3}(-\d+)?|\d+[-/.]\d+[-/.]\d+")]
        self.unmatched[f"Names in {Path(path).name} that look like dates"] = sorted(dates)
        return edges[~edges.isin(set(dates)).any(axis=1)]

    def _provenance(self, path: str, content: str) -> Provenance:
        kind: DataKind = "original" if self.original else "stand-in"
        return Provenance(kind, f"{content}, from your file {Path(path).name}.", own=True)


def background_mirnas(
    names: MirnaNames, min_share: float, file: str | None = None
) -> tuple[list[str], str]:
    """The background for random lists, and what it is in words.

    Without a ``file``, it is the miRNAs detected in at least ``min_share`` of the sera of
    GSE120584. Simulated sera say nothing of real miRNAs, so without that series it is all of
    miRBase.
    """
    if file:
        return read_mirna_lists(file, names)["yours"], "miRNAs of your background"
    cohort = load_dementia_cohort()
    if cohort.provenance.missing:
        return names.all, "human miRNAs of miRBase 21, as GSE120584 is not on this machine"
    share = is_detected(cohort.expression).mean()
    words = f"miRNAs detected in at least {min_share:.0%} of the sera of GSE120584"
    return names.standard(share.index[share >= min_share]), words

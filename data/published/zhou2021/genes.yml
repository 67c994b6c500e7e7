sections:
  Target genes: [targets]
  Hubs of the protein network: [nodes, edges, "rank_*"]
  Enriched functions: ["*"]

protocol:
  mirnas:
    - hsa-miR-92a-2-5p
    - hsa-miR-6813-5p
    - hsa-miR-5698
    - hsa-miR-5001-3p
    - hsa-miR-5195-3p
    - hsa-miR-4687-3p
    - hsa-miR-4793-5p
    - hsa-miR-1322
    - hsa-miR-4756-3p
  use_our_mirnas: false
  mirna_file: null
  target_rule: gene
  min_set_size: 10
  max_set_size: 500
  alpha: 0.05
claims:
  targets:
    claim: Genes that two sources name as targets of the nine miRNAs
    where: Fig. 5A
    published: "328"
    note: &sources The paper's targets come from miRWalk 3.0 and mirDIP.
    cause: &cutoffs The paper gives no score cut-offs for miRWalk and mirDIP.
  nodes: {claim: Nodes of the STRING network of the targets, where: Fig. S1, published: "107", note: *sources, cause: *cutoffs}
  edges: {claim: Edges of the STRING network of the targets, where: Fig. S1, published: "173", note: *sources, cause: *cutoffs}
  rank_SRF: {claim: Rank of the hub SRF by eccentricity, where: Fig. 5B, published: "<=5", note: *sources, cause: *cutoffs}
  rank_MAPK1: {claim: Rank of the hub MAPK1 by eccentricity, where: Fig. 5B, published: "<=5", note: *sources, cause: *cutoffs}
  rank_YWHAE: {claim: Rank of the hub YWHAE by eccentricity, where: Fig. 5B, published: "<=5", note: *sources, cause: *cutoffs}
  rank_RPS6KA3: {claim: Rank of the hub RPS6KA3 by eccentricity, where: Fig. 5B, published: "<=5", note: *sources, cause: *cutoffs}
  rank_KDM7A: {claim: Rank of the hub KDM7A by eccentricity, where: Fig. 5B, published: "<=5", note: *sources, cause: *cutoffs}
  go_terms: {claim: Enriched GO terms, where: Fig. 5C, published: "11", note: *sources, cause: &sets "The paper gives neither its cut-offs for targets nor the releases of GO and KEGG."}
  kegg_terms: {claim: Enriched KEGG pathways, where: Fig. 5D, published: "2", note: *sources, cause: *sets}
  cell junction assembly:
    claim: Adjusted p of the GO term cell junction assembly
    where: Fig. 5C
    published: "<0.05"
    note: &enriched The paper calls it enriched, for targets from miRWalk and mirDIP; 0.05 is clusterProfiler's default.
    cause: *sets
  synapse organization: {claim: Adjusted p of the GO term synapse organization, where: Fig. 5C, published: "<0.05", note: *enriched, cause: *sets}
  protein methylation: {claim: Adjusted p of the GO term protein methylation, where: Fig. 5C, published: "<0.05", note: *enriched, cause: *sets}
  protein alkylation: {claim: Adjusted p of the GO term protein alkylation, where: Fig. 5C, published: "<0.05", note: *enriched, cause: *sets}
  Apelin signaling pathway: {claim: Adjusted p of the KEGG apelin signalling pathway, where: Fig. 5D, published: "<0.05", note: *enriched, cause: *sets}
  Insulin resistance: {claim: Adjusted p of the KEGG pathway insulin resistance, where: Fig. 5D, published: "<0.05", note: *enriched, cause: *sets}
  target_table:
    claim: The list of the 328 target genes
    where: Table S9
    published: a table
    lacking: The paper's supplement was not available.
  enrichment_tables:
    claim: The enriched GO terms and KEGG pathways in full
    where: Tables S10 and S11
    published: two tables
    lacking: The paper's supplement was not available.

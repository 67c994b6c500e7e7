sections:
  Target genes: ["targets_*", share_all, "diseases_*"]
  The co-expression network: [n_hubs, "edges_*"]
  Are the hubs expressed in the brain?: [in_brain]

protocol:
  mirna_list: published
  mirna_file: null
  min_mirdb_score: 90
  max_mutual_rank: 20
  min_correlation: 0.4
  hub_edges: 25
claims:
  targets_AD:
    claim: Genes targeted by the 78 AD miRNAs
    where: Fig. 4b
    published: "1755"
    note: &mirdb The paper used miRDB 5 with a score above 90.
    cause: &symbols Transcripts are turned into genes with a later table of symbols than the paper's.
  targets_VaD: {claim: Genes targeted by the 86 VaD miRNAs, where: Fig. 4b, published: "2017", note: *mirdb, cause: *symbols}
  targets_DLB: {claim: Genes targeted by the 110 DLB miRNAs, where: Fig. 4b, published: "2521", note: *mirdb, cause: *symbols}
  targets_any: {claim: Genes targeted in any of the three dementias, where: Results, published: "3370", note: *mirdb, cause: *symbols}
  targets_all: {claim: Genes targeted in all three dementias, where: Results, published: "960", note: *mirdb, cause: *symbols}
  share_all: {claim: Share of the target genes common to all three dementias, where: Results, published: "0.285", note: *mirdb, cause: *symbols}
  n_hubs:
    claim: Hub genes with more than 25 co-expression edges
    where: Fig. 5
    published: "3"
    note: &coxpresdb The paper used miRDB 5 and COXPRESdb.
    cause: &release The paper does not say which human data set of COXPRESdb it used.
  edges_EXOC5: {claim: Co-expression edges of the hub EXOC5, where: Fig. 5, published: ">25", note: *coxpresdb, cause: *release}
  edges_DDX3X: {claim: Co-expression edges of the hub DDX3X, where: Fig. 5, published: ">25", note: *coxpresdb, cause: *release}
  edges_YTHDF3: {claim: Co-expression edges of the hub YTHDF3, where: Fig. 5, published: ">25", note: *coxpresdb, cause: *release}
  diseases_EXOC5: {claim: Dementias whose miRNAs target EXOC5, where: Results, published: AD + VaD, note: *mirdb, cause: *symbols}
  diseases_DDX3X: {claim: Dementias whose miRNAs target DDX3X, where: Results, published: AD + VaD + DLB, note: *mirdb, cause: *symbols}
  diseases_YTHDF3: {claim: Dementias whose miRNAs target YTHDF3, where: Results, published: AD + VaD + DLB, note: *mirdb, cause: *symbols}
  in_brain:
    claim: Published hub genes that are expressed in brain tissue
    where: Results
    published: "3"
    note: The paper used the GTEx portal and gives no threshold; ours is 1 nTPM in some brain region.
    cause: "The paper's threshold or release of GTEx may differ from ours."

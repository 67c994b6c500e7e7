headlines: [integrated, auc_integrated, permutation_p]
counts: [progressed, not_progressed, markers, table_1, unaffected, qpcr_people]
sections:
  The data: [progressed, not_progressed, markers, z_range, duplicate_p]
  One marker at a time: [smallest_p, best_rank, bonferroni]
  The greedy sum: [auc_full]
  Could chance do as well?: [natural_stop, as_large, permutation_p, beta_p]
  Which markers keep coming back?: [frequent, integrated, ranks, auc_integrated, "mean_*", "spread_*"]
  The subsample experiment: ["subsample_*"]

protocol:
  max_markers: 6
  test: welch
  n_permutations: 1000
  n_subsets: 1000
  subset_share: 0.8
  frequent_share: 0.225
  n_integrated: 5
  subsample_size: 25
  n_reruns: 100
  seed: 0
claims:
  progressed: {claim: People who progressed to psychosis, where: Methods, published: "30"}
  not_progressed:
    claim: People who did not progress
    where: Methods
    published: "37"
    cause: The file has 38, and the paper's printed figures need all of them. It mentions a non-progressor who was sequenced twice, who may be in the file twice.
  markers: {claim: miRNAs analysed, where: Methods, published: "136"}
  z_range:
    claim: Widest range of one miRNA's z-scores
    where: Methods, normalisation
    published: "<=4"
    cause: The file holds some very large z-scores. The paper's "4 x range" may describe another quantity.
    note: The phrase is garbled in our copy of the text; we read it as a range of 4 SDs.
  smallest_p:
    claim: Smallest single-marker p-value
    where: Results
    published: "0.0053"
    cause: The paper names Student's test, but its value agrees with Welch's.
  best_rank: {claim: "Abundance rank of the best single marker, miR-941", where: Results, published: "39"}
  bonferroni: {claim: Single markers significant after Bonferroni correction, where: Results, published: "0"}
  natural_stop: {claim: Markers chosen when the algorithm has no limit, where: Methods, published: "<=10"}
  auc_full: {claim: AUC of the six-marker sum, where: "Results, Fig. 1", published: "0.88"}
  as_large: {claim: Permutations that reach the true AUC, where: Fig. 1, published: "17", cause: &permutations "The paper's random permutations are unpublished."}
  permutation_p: {claim: Permutation p-value, where: Fig. 1, published: "0.018", cause: *permutations}
  beta_p:
    claim: P-value from a fitted beta distribution
    where: Fig. 1
    published: "0.012"
    cause: The paper does not say how its beta distribution was fitted; ours has two parameters and matches moments.
  frequent:
    claim: Markers chosen in at least 225 of 1,000 subsets
    where: Fig. 2a
    published: "7"
    cause: The paper's random subsets are unpublished, and some markers' frequencies lie near the threshold.
  integrated:
    claim: Markers both in the full fit and frequent in subsets
    where: Equation 1
    published: "5"
    cause: One marker's frequency lies near the threshold.
  ranks:
    claim: Abundance ranks of the integrated classifier's markers
    where: Results
    published: 39, 18, 119, 1, 115
    note: Columns 118 and 119 are identical, so either rank names the same values.
  auc_integrated: {claim: AUC of the integrated classifier, where: Fig. 2b, published: "0.86"}
  mean_progressed: {claim: Mean score of progressors, where: Results, published: "1.24"}
  mean_not_progressed: {claim: Mean score of non-progressors, where: Results, published: "-0.78"}
  spread_progressed:
    claim: Spread ("s.d.") of progressors' scores
    where: Results
    published: "0.27"
    cause: The printed value agrees with the standard error of the mean.
  spread_not_progressed:
    claim: Spread ("s.d.") of non-progressors' scores
    where: Results
    published: "0.22"
    cause: The printed value agrees with the standard error of the mean.
  subsample_mean: {claim: Mean AUC in subsamples of 25 + 25, where: Results, published: "0.86", cause: "The paper's random subsamples are unpublished."}
  subsample_sd:
    claim: SD of the AUC in subsamples of 25 + 25
    where: Results
    published: "0.029"
    cause: The paper's random subsamples are unpublished.
  table_1:
    claim: Demographic and clinical characteristics, and the progressors' diagnoses
    where: Table 1
    published: (table)
    lacking: The file holds no clinical data.
  unaffected:
    claim: Unaffected comparison subjects
    where: Methods
    published: "27"
    lacking: The unaffected group is not in the file.
  auc_unaffected:
    claim: AUC of unaffected against progressed
    where: Results
    published: "0.75"
    lacking: The unaffected group is not in the file.
  medication:
    claim: Range of AUCs with the most and the fewest medicated people
    where: Results
    published: 0.83 to 0.87
    lacking: The medication data is unpublished.
  qpcr_people:
    claim: Non-progressors and progressors with both qPCR and sequencing values
    where: Methods, assay validation
    published: 32, 24
    lacking: The qPCR data is unpublished.
  qpcr_agreement:
    claim: "Spearman correlation of qPCR and sequencing in 56 people: mean (SD), minimum, p"
    where: Methods, assay validation
    published: 0.64 (0.11), 0.30, <5.2E-30
    lacking: The qPCR data is unpublished.
  qpcr_p:
    claim: P-value of the classifier on qPCR data
    where: Methods, assay validation
    published: "0.0012"
    lacking: The qPCR data is unpublished.
  qpcr_auc:
    claim: AUC of the classifier on qPCR data
    where: Methods, assay validation
    published: "0.72"
    lacking: The qPCR data is unpublished.
  duplicate:
    claim: "Technical duplicates: correlation, its percentile, and the correlation without 20 miRNAs"
    where: Methods, normalisation
    published: 0.61, 98.4, 0.80
    lacking: The duplicate rows are not identified, and the unaffected group is not in the file.
  duplicate_p:
    claim: Chance of a correlation above 0.61 between two normal vectors of length 136
    where: Methods, normalisation
    published: "9.3E-15"
    cause: The paper gives no formula, and may have approximated the tail. Rounding does not explain it, as a correlation of 0.605 gives 3.1E-15 one-sided and 6.2E-15 two-sided.
  gardiner:
    claim: Robustly expressed miRNAs among the 83 that Gardiner et al. found lowered
    where: Discussion
    published: "30"
    lacking: The file does not name its miRNAs.
  gardiner_overlap:
    claim: The classifier's miRNAs among those that Gardiner et al. found lowered
    where: Discussion
    published: miR-92a-3p, miR-199a-3p, miR-31-5p
    lacking: We do not have that study's list.

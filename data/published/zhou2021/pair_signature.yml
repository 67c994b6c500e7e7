headlines: [n_pairs, test_DLB3_accuracy, test_DLB4_accuracy]
counts: ["sera_*", mirnas, all_pairs, "*_cases", "*_controls", sets_alike, table_1]
sections:
  The data: ["sera_*", mirnas, all_pairs]
  Two candidates for the paper's split: ["*_cases", "*_controls", sets_alike]
  Which reading is the paper's?: [reversed]
  From reversed pairs to a signature: [candidates, "rfe_*", n_pairs, n_mirnas]
  Cross-validation, as published: ["cv_*", "fold_*"]
  The test set: ["test_*"]
  Which miRNAs are dysregulated?: ["n_*", "hsa-*"]

protocol:
  split_seed: 16
  test_share: 0.2
  case_code: 1
  ties: pattern
  compare_rules: true
  stability: 0.6
  max_candidates: 400
  forest_seed: 16
  age_cuts: [70, 80]
  limma_over: signature
  n_other_splits: 60
  n_reruns: 30
claims:
  sera_AD:
    claim: Sera of people with Alzheimer's disease
    where: Methods
    published: "1021"
  sera_VaD:
    claim: Sera of people with vascular dementia
    where: Methods
    published: "91"
  sera_MCI:
    claim: Sera of people with mild cognitive impairment
    where: Methods
    published: "32"
  sera_DLB:
    claim: Sera of people with DLB
    where: Methods
    published: "169"
  sera_NC:
    claim: Sera of people with normal cognition
    where: Methods
    published: "288"
  mirnas:
    claim: miRNAs analysed
    where: Methods
    published: "2,547"
  all_pairs:
    claim: miRNA pairs
    where: Methods
    published: "3,242,331"
  training_cases:
    claim: DLB sera in the training set
    where: Methods
    published: "135"
  training_controls:
    claim: Control sera in the training set
    where: Methods
    published: "230"
  test_cases:
    claim: DLB sera in the test set
    where: Methods
    published: "34"
  test_controls:
    claim: Control sera in the test set
    where: Methods
    published: "58"
  sets_alike:
    claim: Smallest p-value among the clinical comparisons of the two sets
    where: Methods, Table 1
    published: ">0.05"
    note: The paper says that none is significant, and its text names no test.
  reversed:
    claim: Reversed stable pairs
    where: Methods
    published: "962"
    note: We picked "pattern" with DLB coded 1 from 36 readings, after seeing that it matches.
    cause: This is not the paper's reading, since "pattern" with DLB coded 1 gives its count and all its named miRNAs.
  candidates:
    claim: Pairs kept by the random forest
    where: Methods
    published: "400"
    cause: Fewer than 400 pairs are reversed under this rule.
  rfe_accuracy:
    claim: Best accuracy in SVM-RFE
    where: Results, Figure 2
    published: "71%"
    cause: &curve Not established. Our candidates may differ from the paper's, but other forest seeds do not close the gap.
  rfe_decline:
    claim: Fall in SVM-RFE accuracy from the peak to its mean beyond 150 pairs, in points
    where: Results, Figure 2
    published: ">0"
    note: The paper describes a gradual fall that levels off at about 150 pairs.
    cause: *curve
  n_pairs:
    claim: Pairs in the signature
    where: Results, Table 3
    published: "17"
    cause: &size Our accuracy curve peaks at another number of pairs than the paper's. The peak moves widely with the forest's seed, but that does not close the gap.
  n_mirnas:
    claim: miRNAs in the signature
    where: Results
    published: "21"
    cause: *size
  n_dysregulated:
    claim: Signature miRNAs significantly dysregulated
    where: Results
    published: "9"
    cause: *size
  n_down:
    claim: Signature miRNAs significantly lower in DLB
    where: Results
    published: "2"
    cause: *size
  n_up:
    claim: Signature miRNAs significantly higher in DLB
    where: Results
    published: "7"
    cause: *size
  n_unchanged:
    claim: Signature miRNAs not significantly changed
    where: Results
    published: "12"
    cause: *size
  hsa-miR-92a-2-5p:
    claim: hsa-miR-92a-2-5p in DLB against controls
    where: Results
    published: "down"
    cause: &limma The cause is unknown. The paper does not give limma's design, and its Table S8 was not available.
  hsa-miR-6813-5p:
    claim: hsa-miR-6813-5p in DLB against controls
    where: Results
    published: "down"
    cause: *limma
  hsa-miR-5698:
    claim: hsa-miR-5698 in DLB against controls
    where: Results
    published: "up"
    cause: *limma
  hsa-miR-5001-3p:
    claim: hsa-miR-5001-3p in DLB against controls
    where: Results
    published: "up"
    cause: *limma
  hsa-miR-5195-3p:
    claim: hsa-miR-5195-3p in DLB against controls
    where: Results
    published: "up"
    cause: *limma
  hsa-miR-4687-3p:
    claim: hsa-miR-4687-3p in DLB against controls
    where: Results
    published: "up"
    cause: *limma
  hsa-miR-4793-5p:
    claim: hsa-miR-4793-5p in DLB against controls
    where: Results
    published: "up"
    cause: *limma
  hsa-miR-1322:
    claim: hsa-miR-1322 in DLB against controls
    where: Results
    published: "up"
    cause: *limma
  hsa-miR-4756-3p:
    claim: hsa-miR-4756-3p in DLB against controls
    where: Results
    published: "up"
    cause: *limma
  hsa-miR-3148:
    claim: hsa-miR-3148 in DLB against controls
    where: Results
    published: "unchanged"
    cause: *limma
  hsa-miR-335-3p:
    claim: hsa-miR-335-3p in DLB against controls
    where: Results
    published: "unchanged"
    cause: *limma
  hsa-miR-3677-3p:
    claim: hsa-miR-3677-3p in DLB against controls
    where: Results
    published: "unchanged"
    cause: *limma
  cv_DLB1_specificity:
    claim: Specificity of DLB1 in cross-validation
    where: Results, Table 4
    published: "92.63%"
    cause: &signature Our signature is not the paper's 17 pairs, whose list and search grid we lack. Other forest seeds do not close the gap.
  cv_DLB2_specificity:
    claim: Specificity of DLB2 in cross-validation
    where: Results, Table 4
    published: "90.89%"
    cause: *signature
  cv_DLB3_sensitivity:
    claim: Sensitivity of DLB3 in cross-validation
    where: Results, Table 4
    published: "72.59%"
    cause: *signature
  cv_DLB3_specificity:
    claim: Specificity of DLB3 in cross-validation
    where: Results, Table 4
    published: "91.31%"
    cause: *signature
  cv_DLB3_F1:
    claim: F1 of DLB3 in cross-validation
    where: Results, Table 4
    published: "84.13%"
    cause: *signature
  cv_DLB3_accuracy:
    claim: Accuracy of DLB3 in cross-validation
    where: Results, Table 4
    published: "84.39%"
    cause: *signature
  cv_DLB3_AUC:
    claim: AUC of DLB3 in cross-validation
    where: Results, Table 4
    published: "90.26%"
    cause: *signature
  cv_DLB4_specificity:
    claim: Specificity of DLB4 in cross-validation
    where: Results, Table 4
    published: "90.45%"
    cause: *signature
  fold_lowest:
    claim: The lowest of DLB3's three fold AUCs
    where: Results, Figure 3
    published: "86.09%"
    cause: *signature
  fold_middle:
    claim: The middle of DLB3's three fold AUCs
    where: Results, Figure 3
    published: "91.56%"
    cause: *signature
  fold_highest:
    claim: The highest of DLB3's three fold AUCs
    where: Results, Figure 3
    published: "93.39%"
    cause: *signature
  cv_specificity_range:
    claim: Range of the four models' specificities in cross-validation, in points
    where: Results, Table 4
    published: "<=3"
    cause: *signature
  cv_DLB3_lead:
    claim: DLB3's least lead over the other models in cross-validated sensitivity, F1, accuracy and AUC, in points
    where: Results, Table 4
    published: ">0"
    note: The paper states this as a ranking.
    cause: *signature
  cv_clinical_lead:
    claim: Least lead of DLB3 and DLB4 over DLB1 and DLB2 in cross-validated sensitivity, F1, accuracy and AUC, in points
    where: Results, Table 4
    published: ">0"
    note: The paper states this as a ranking.
    cause: *signature
  test_DLB1_specificity:
    claim: Specificity of DLB1 on the test set
    where: Results, Table 5
    published: "91.38%"
    cause: *signature
  test_DLB2_specificity:
    claim: Specificity of DLB2 on the test set
    where: Results, Table 5
    published: "91.38%"
    cause: *signature
  test_DLB3_sensitivity:
    claim: Sensitivity of DLB3 on the test set
    where: Results, Table 5
    published: "64.71%"
    cause: *signature
  test_DLB3_specificity:
    claim: Specificity of DLB3 on the test set
    where: Results, Table 5
    published: "87.93%"
    cause: *signature
  test_DLB3_F1:
    claim: F1 of DLB3 on the test set
    where: Results, Table 5
    published: "78.95%"
    cause: *signature
  test_DLB3_accuracy:
    claim: Accuracy of DLB3 on the test set
    where: Results, Table 5
    published: "79.35%"
    cause: *signature
  test_DLB3_AUC:
    claim: AUC of DLB3 on the test set
    where: Results, Table 5
    published: "87.32%"
    cause: *signature
  test_DLB4_sensitivity:
    claim: Sensitivity of DLB4 on the test set
    where: Results, Table 5
    published: "67.65%"
    cause: *signature
  test_DLB4_specificity:
    claim: Specificity of DLB4 on the test set
    where: Results, Table 5
    published: "91.38%"
    cause: *signature
  test_DLB4_F1:
    claim: F1 of DLB4 on the test set
    where: Results, Table 5
    published: "82.19%"
    cause: *signature
  test_DLB4_accuracy:
    claim: Accuracy of DLB4 on the test set
    where: Results, Table 5
    published: "82.61%"
    cause: *signature
  test_DLB4_AUC:
    claim: AUC of DLB4 on the test set
    where: Results, Table 5
    published: "87.63%"
    cause: *signature
  test_clinical_lead:
    claim: Least lead of DLB3 and DLB4 over DLB1 and DLB2 in test sensitivity, F1, accuracy and AUC, in points
    where: Results, Table 5
    published: ">0"
    note: The paper states this as a ranking.
    cause: *signature
  test_DLB3_over_DLB1:
    claim: Test sensitivity of DLB3 less that of DLB1, in points
    where: Results, Table 5
    published: ">20"
    cause: *signature
  test_DLB4_over_DLB2:
    claim: Test sensitivity of DLB4 less that of DLB2, in points
    where: Results, Table 5
    published: ">17"
    cause: *signature
  test_DLB4_lead:
    claim: DLB4's least lead over DLB3 in the five test measures, in points
    where: Results, Table 5
    published: ">0"
    note: The paper states this as a ranking.
    cause: *signature
  table_1:
    claim: Clinical characteristics of the two sets
    where: Table 1
    published: "a table"
    lacking: The paper's table was not available to us. The chapter shows our own.
  table_2:
    claim: Search grid and chosen settings
    where: Table 2
    published: "a table"
    lacking: The paper's table was not available to us. The chapter shows our own.
  table_3:
    claim: Identity of the 17 pairs
    where: Table 3
    published: "a table"
    lacking: The paper's table was not available to us. The chapter shows our own.
  table_4:
    claim: Cross-validation figures not quoted in the text
    where: Table 4
    published: "a table"
    lacking: The paper's table was not available to us. The chapter shows our own.
  table_5:
    claim: Test figures not quoted in the text
    where: Table 5
    published: "a table"
    lacking: The paper's table was not available to us. The chapter shows our own.
  supplement:
    claim: Sample lists, model inputs and limma results
    where: Tables S1 to S8
    published: "eight tables"
    lacking: The supplement was not available to us.

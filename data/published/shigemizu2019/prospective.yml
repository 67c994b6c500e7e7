headlines: [npv]
counts: [converted]
sections:
  The paper's 32: [predicted]

protocol:
  n_splits: 100
  seed: 0
  recover_split: true
  covariates_in_model: true
  centre: false
  scale: false
claims:
  predicted: {claim: People with MCI predicted to convert to AD (of 32), where: Table 3, published: "28"}
  converted:
    claim: People with MCI who converted
    where: Table 3
    published: "10"
    lacking: GSE120584 does not say who converted. GSE150693 gives a later outcome for only some of them.
  cells:
    claim: Predictions by outcome
    where: Table 3
    published: "10, 18, 0, 4"
    lacking: GSE120584 does not say who converted. GSE150693 gives a later outcome for only some of them.
  sensitivity:
    claim: Prospective sensitivity
    where: Results
    published: "1.0"
    lacking: GSE120584 does not say who converted. GSE150693 gives a later outcome for only some of them.
  specificity:
    claim: Prospective specificity
    where: Results
    published: "0.18"
    lacking: GSE120584 does not say who converted. GSE150693 gives a later outcome for only some of them.
  npv:
    claim: Prospective negative predictive value
    where: Results
    published: "1.0"
    lacking: GSE120584 does not say who converted. GSE150693 gives a later outcome for only some of them.

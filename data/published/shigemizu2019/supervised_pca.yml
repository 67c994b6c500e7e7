headlines: ["*_accuracy", ad_markers, vad_markers, dlb_markers]
sections:
  Choosing T and m: ["*_threshold", "*_components", "*_cv_auc", "*_screening"]
  Against other models: ["*_gain", "*_lasso"]
  The final model and its cut-off: ["*"]

protocol:
  threshold: null
  n_components: null
  recover_split: true
  covariates_in_model: true
  centre: false
  scale: false
  n_folds: 10
  most_components: 50
  n_splits: 100
  n_tuned_splits: 20
  seed: 0
claims:
  ad_threshold: {claim: "AD: best threshold T", where: Fig. 2, published: "4.5"}
  ad_components: {claim: "AD: best number of components m", where: Fig. 2, published: "10"}
  ad_cv_auc: {claim: "AD: highest cross-validated AUC", where: Fig. 2, published: "0.877"}
  ad_markers: {claim: "AD: miRNAs in the final model", where: Results, published: "78"}
  ad_auc: {claim: "AD: validation AUC", where: Fig. 3, published: "0.874"}
  ad_cutoff: {claim: "AD: cut-off of the prognostic index", where: Table 2, published: "0.281"}
  ad_accuracy: {claim: "AD: accuracy", where: Table 2, published: "0.873"}
  ad_sensitivity: {claim: "AD: sensitivity", where: Table 2, published: "0.933"}
  ad_specificity: {claim: "AD: specificity", where: Table 2, published: "0.660"}
  ad_clinical: {claim: "AD: validation AUC of the clinical model", where: Results, published: "0.857"}
  ad_lasso: {claim: "AD: validation AUC of the LASSO", where: Results, published: "0.898"}
  ad_wide_threshold: {claim: "AD: best T with up to 50 components", where: Discussion, published: "3.6"}
  ad_wide_components: {claim: "AD: best m with up to 50 components", where: Discussion, published: "41"}
  ad_wide_gain:
    claim: "AD: change in validation AUC with up to 50 components"
    where: Discussion
    published: "+0.007"
  ad_wide_markers: {claim: "AD: miRNAs with up to 50 components", where: Discussion, published: "171"}
  ad_gain: {claim: "AD: AUC gained over the clinical model", where: Results, published: ">0"}
  ad_screening: {claim: "AD: AUC gained by screening with up to 10 components", where: Discussion, published: ">0"}
  ad_wide_screening:
    claim: "AD: AUC gained by screening with up to 50 components"
    where: Discussion
    published: ">0"
  vad_threshold: {claim: "VaD: best threshold T", where: Fig. 2, published: "4.0"}
  vad_components: {claim: "VaD: best number of components m", where: Fig. 2, published: "10"}
  vad_cv_auc: {claim: "VaD: highest cross-validated AUC", where: Fig. 2, published: "0.923"}
  vad_markers: {claim: "VaD: miRNAs in the final model", where: Results, published: "86"}
  vad_auc: {claim: "VaD: validation AUC", where: Fig. 3, published: "0.867"}
  vad_cutoff: {claim: "VaD: cut-off of the prognostic index", where: Table 2, published: "-0.761"}
  vad_accuracy: {claim: "VaD: accuracy", where: Table 2, published: "0.836"}
  vad_sensitivity: {claim: "VaD: sensitivity", where: Table 2, published: "0.733"}
  vad_specificity: {claim: "VaD: specificity", where: Table 2, published: "0.868"}
  vad_clinical: {claim: "VaD: validation AUC of the clinical model", where: Results, published: "0.813"}
  vad_lasso: {claim: "VaD: validation AUC of the LASSO", where: Results, published: "0.821"}
  vad_wide_threshold: {claim: "VaD: best T with up to 50 components", where: Discussion, published: "3.8"}
  vad_wide_components: {claim: "VaD: best m with up to 50 components", where: Discussion, published: "13"}
  vad_wide_gain:
    claim: "VaD: change in validation AUC with up to 50 components"
    where: Discussion
    published: "-0.015"
  vad_wide_markers: {claim: "VaD: miRNAs with up to 50 components", where: Discussion, published: "134"}
  vad_gain: {claim: "VaD: AUC gained over the clinical model", where: Results, published: ">0"}
  vad_screening: {claim: "VaD: AUC gained by screening with up to 10 components", where: Discussion, published: ">0"}
  vad_wide_screening:
    claim: "VaD: AUC gained by screening with up to 50 components"
    where: Discussion
    published: ">0"
  dlb_threshold: {claim: "DLB: best threshold T", where: Fig. 2, published: "3.4"}
  dlb_components: {claim: "DLB: best number of components m", where: Fig. 2, published: "9"}
  dlb_cv_auc: {claim: "DLB: highest cross-validated AUC", where: Fig. 2, published: "0.885"}
  dlb_markers: {claim: "DLB: miRNAs in the final model", where: Results, published: "110"}
  dlb_auc: {claim: "DLB: validation AUC", where: Fig. 3, published: "0.870"}
  dlb_cutoff: {claim: "DLB: cut-off of the prognostic index", where: Table 2, published: "0.0392"}
  dlb_accuracy: {claim: "DLB: accuracy", where: Table 2, published: "0.825"}
  dlb_sensitivity: {claim: "DLB: sensitivity", where: Table 2, published: "0.762"}
  dlb_specificity: {claim: "DLB: specificity", where: Table 2, published: "0.861"}
  dlb_clinical: {claim: "DLB: validation AUC of the clinical model", where: Results, published: "0.827"}
  dlb_lasso: {claim: "DLB: validation AUC of the LASSO", where: Results, published: "0.892"}
  dlb_wide_threshold: {claim: "DLB: best T with up to 50 components", where: Discussion, published: "3.2"}
  dlb_wide_components: {claim: "DLB: best m with up to 50 components", where: Discussion, published: "12"}
  dlb_wide_gain:
    claim: "DLB: change in validation AUC with up to 50 components"
    where: Discussion
    published: "+0.002"
  dlb_wide_markers: {claim: "DLB: miRNAs with up to 50 components", where: Discussion, published: "143"}
  dlb_gain: {claim: "DLB: AUC gained over the clinical model", where: Results, published: ">0"}
  dlb_screening: {claim: "DLB: AUC gained by screening with up to 10 components", where: Discussion, published: ">0"}
  dlb_wide_screening:
    claim: "DLB: AUC gained by screening with up to 50 components"
    where: Discussion
    published: ">0"
  vad_over_lasso: {claim: "VaD: AUC gained over the LASSO", where: Results, published: ">0"}
  unscreened:
    claim: AUCs of the models on all miRNAs
    where: Supplementary Table 2
    published: "a table"
    lacking: We do not have this table; the conclusion that the text draws from it is checked.

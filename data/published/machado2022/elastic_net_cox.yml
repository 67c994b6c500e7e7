headlines: [significant, selected, frequency_glucose, c_0, c_3, c_5]
counts: [recruitment, undetected, outlying, "people*", markers, "age*", follow_up, dementias, deaths,
  subtypes, "sex*", "education*", "ethnicity*", with_zeros, genotyped]
sections:
  1. The exclusions: ["*_zeros", "*_outliers"]
  Exclusions: [undetected, outlying, people, "age*", follow_up, dementias, deaths, "sex*",
    "education*", "ethnicity*"]
  Logarithms and z-scores: [markers]
  One marker at a time: [nominal, bonferroni, "hr_*", glucose_p]
  Repeated nested folds: [significant, "*est_c", "*_predictors"]
  How often is each marker selected?: [selected, always, demographics, "frequency_*"]
  The paper's own scores: ["*"]

# Verdicts count only for a file that the user declares to be Whitehall II.
protocol:
  most_missing: 0.25
  outlier_sd: 9.0
  log_transform: true
  n_repetitions: 100
  n_outer: 10
  n_inner: 5
  l1_ratios: [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  n_lambdas: 100
  level: 0.05
  thresholds: [1.0, 0.9, 0.6, 0.5, 0.0]
  n_bootstrap: 2000
  horizon: 20.0
  zeros: minimum
  ties: breslow
  best_fold: training
  seed: 0
claims:
  recruitment:
    claim: "People recruited, those in the 1997-1999 wave, and those of them who missed its examination"
    where: "Results"
    published: "10,308; 7,870; 1,333"
    lacking: "Needs the study's recruitment records, which an analysis file does not hold."
  undetected:
    claim: "People excluded for a value under the detection limit"
    where: "Results"
    published: "1093"
    cause: &sample "The file may hold other people or another release of the data, or the exclusions were applied in another order."
  outlying: {claim: "People excluded for an outlier", where: "Results", published: "70", cause: *sample}
  people: {claim: "People analysed", where: "Results", published: "5374", cause: *sample}
  markers: {claim: "Metabolites", where: "Methods", published: "233", cause: *sample}
  age: {claim: "Mean age (SD)", where: "Results", published: "55.8 (6.0)", cause: *sample}
  follow_up: {claim: "Median years of follow-up (quartiles)", where: "Results", published: "21.0 (20.4, 21.7)", cause: *sample}
  dementias: {claim: "People diagnosed with dementia", where: "Results", published: "329", cause: *sample}
  deaths:
    claim: "People who died"
    where: "Results"
    published: "953"
    note: "The paper prints 17.8%; 953 of 5,374 is 17.7%."
    cause: *sample
  subtypes:
    claim: "Diagnoses by subtype of dementia"
    where: "Table 1"
    published: "137 AD, 47 vascular, 145 other"
    lacking: "Needs the linked health records; the analysis uses all-cause dementia only."
  age_0: {claim: "Mean age (SD) without dementia", where: "Table 1", published: "55.4 (5.9)", cause: *sample}
  age_1: {claim: "Mean age (SD) with dementia", where: "Table 1", published: "61.2 (4.7)", cause: *sample}
  age_p: {claim: "p for the difference in age", where: "Table 1", published: "<0.001", cause: *sample}
  sex: {claim: "Men and women, without / with dementia", where: "Table 1", published: "3662/220, 1383/109", note: "The text prints 27.7% women; these counts give 27.8%.", cause: *sample}
  sex_p:
    claim: "p for the difference in sex"
    where: "Table 1"
    published: "0.03"
    cause: "Table 1's own counts give 0.0249, or 0.029 with Yates's correction, which we do not apply."
  education: {claim: "Low, high and medium education, without / with dementia", where: "Table 1", published: "2198/181, 1512/82, 1335/66", cause: *sample}
  education_p: {claim: "p for the difference in education", where: "Table 1", published: "<0.001", cause: *sample}
  ethnicity: {claim: "White and non-white, without / with dementia", where: "Table 1", published: "4656/288, 389/41", cause: *sample}
  ethnicity_p: {claim: "p for the difference in ethnicity", where: "Table 1", published: "0.002", cause: *sample}
  nominal:
    claim: "Metabolites with p < 0.05"
    where: "Results, single metabolites"
    published: "5"
    cause: &models "The sample may differ, or the coding of education, zeros or tied times, which the paper does not state."
  bonferroni: {claim: "Metabolites that pass Bonferroni's threshold", where: "Results, single metabolites", published: "glucose", cause: *models}
  hr_glucose: {claim: "Hazard ratio per SD (95% CI) of glucose", where: "Results, single metabolites", published: "1.24 (1.13, 1.36)", cause: *models}
  hr_xxl_vldl_c:
    claim: "Hazard ratio per SD (95% CI) of cholesterol % in extremely large VLDL"
    where: "Results, single metabolites"
    published: "0.84 (0.73, 0.96)"
    cause: *models
  hr_xxl_vldl_fc:
    claim: "Hazard ratio per SD (95% CI) of free cholesterol % in extremely large VLDL"
    where: "Results, single metabolites"
    published: "0.86 (0.74, 0.99)"
    cause: *models
  hr_xxl_vldl_tg:
    claim: "Hazard ratio per SD (95% CI) of triglyceride % in extremely large VLDL"
    where: "Results, single metabolites"
    published: "1.17 (1.04, 1.33)"
    cause: *models
  hr_m_hdl_pl: {claim: "Hazard ratio per SD (95% CI) of phospholipid % in medium HDL", where: "Results, single metabolites", published: "1.15 (1.03, 1.29)", cause: *models}
  glucose_p: {claim: "p of glucose", where: "Results, single metabolites", published: "0.00001", cause: *models}
  with_zeros: {claim: "People with a value under the limit of quantification", where: "Results, single metabolites", published: "229", cause: *sample}
  people_without_zeros: {claim: "People left without them", where: "Table S3", published: "5145", cause: *sample}
  bonferroni_without_zeros: {claim: "Metabolites that pass Bonferroni's threshold without them", where: "Results, single metabolites", published: "glucose", cause: "The sample may differ, or the coding of education or tied times, which the paper does not state."}
  people_with_outliers:
    claim: "People when outliers are kept"
    where: "Table S4"
    published: "5446"
    cause: "The paper's own counts, 5,374 and 70, add up to 5,444."
  bonferroni_with_outliers: {claim: "Metabolites that pass Bonferroni's threshold when outliers are kept", where: "Results, single metabolites", published: "glucose", cause: *models}
  significant:
    claim: "Repetitions, of 100, that beat age alone"
    where: "Results"
    published: "16"
    cause: &folds "The sample may differ, or our reading of the grid of penalties, the rule for the best fold or the test on that fold."
  table_2:
    claim: "The α, λ, C and p of each of those repetitions"
    where: "Table 2"
    published: "16 rows"
    lacking: "Each row depends on unpublished random folds. The table's ranges are checked instead."
  lowest_c: {claim: "Lowest C of a kept model", where: "Results, elastic net", published: "0.703", cause: *folds}
  highest_c: {claim: "Highest C of a kept model", where: "Results, elastic net", published: "0.779", cause: *folds}
  fewest_predictors: {claim: "Fewest predictors in a kept model", where: "Results, elastic net", published: "2", cause: *folds}
  most_predictors: {claim: "Most predictors in a kept model", where: "Results, elastic net", published: "12", cause: *folds}
  selected: {claim: "Metabolites in at least one kept model", where: "Results, elastic net", published: "15", note: "The abstract gives the three better scores 4, 5 and 15 metabolites; Table 4 lists 3, 4 and 15.", cause: *folds}
  always: {claim: "Metabolites in every kept model", where: "Results, elastic net", published: "1", cause: *folds}
  demographics: {claim: "Of sex, education and ethnicity, those in any kept model", where: "Results, elastic net", published: "0", cause: *folds}
  frequency_glucose: {claim: "Kept models (%) with glucose", where: "Table 3", published: "100", cause: *folds}
  frequency_m_hdl_pl: {claim: "Kept models (%) with phospholipid % in medium HDL", where: "Table 3", published: "93.8", cause: *folds}
  frequency_creatinine: {claim: "Kept models (%) with creatinine", where: "Table 3", published: "62.5", cause: *folds}
  frequency_xl_vldl_tg: {claim: "Kept models (%) with triglyceride % in very large VLDL", where: "Table 3", published: "50.0", cause: *folds}
  frequency_m_vldl_pl: {claim: "Kept models (%) with phospholipid % in medium VLDL", where: "Table 3", published: "31.3", cause: *folds}
  frequency_alanine: {claim: "Kept models (%) with alanine", where: "Table 3", published: "31.3", cause: *folds}
  frequency_hydroxybutyrate: {claim: "Kept models (%) with β-hydroxybutyrate", where: "Table 3", published: "18.8", cause: *folds}
  frequency_s_hdl_fc: {claim: "Kept models (%) with free cholesterol % in small HDL", where: "Table 3", published: "12.5", cause: *folds}
  frequency_citrate: {claim: "Kept models (%) with citrate", where: "Table 3", published: "12.5", cause: *folds}
  frequency_xl_vldl_fc: {claim: "Kept models (%) with free cholesterol % in very large VLDL", where: "Table 3", published: "6.3", cause: *folds}
  frequency_l_hdl_fc: {claim: "Kept models (%) with free cholesterol % in large HDL", where: "Table 3", published: "6.3", cause: *folds}
  frequency_m_hdl_tg: {claim: "Kept models (%) with triglyceride % in medium HDL", where: "Table 3", published: "6.3", cause: *folds}
  frequency_s_hdl_pl: {claim: "Kept models (%) with phospholipid % in small HDL", where: "Table 3", published: "6.3", cause: *folds}
  frequency_sphingomyelins: {claim: "Kept models (%) with sphingomyelins", where: "Table 3", published: "6.3", cause: *folds}
  frequency_albumin: {claim: "Kept models (%) with albumin", where: "Table 3", published: "6.3", cause: *folds}
  hazard_ratio_0:
    claim: "Age alone: hazard ratio per SD (95% CI)"
    where: "Table 4"
    published: "3.04 (2.66, 3.47)"
    cause: &age "The sample may differ, or how finely age and follow-up are recorded."
  r2_0: {claim: "Age alone: Royston's R²", where: "Table 4", published: "0.525", cause: *age}
  r2_low_0: {claim: "Age alone: lower limit of R²", where: "Table 4", published: "0.450", cause: *age}
  r2_high_0: {claim: "Age alone: upper limit of R²", where: "Table 4", published: "0.593", cause: *age}
  aic_0: {claim: "Age alone: AIC", where: "Table 4", published: "5198.2", cause: *age}
  sensitivity_0:
    claim: "Age alone: sensitivity (%)"
    where: "Table 4"
    published: "75.5"
    cause: &horizon "The paper states neither the time at which this is judged nor the estimator."
  specificity_0: {claim: "Age alone: specificity (%)", where: "Table 4", published: "70.3", cause: *horizon}
  c_0: {claim: "Age alone: C (95% CI)", where: "Table 4", published: "0.780 (0.757, 0.802)", cause: *age}
  cutoff_0: {claim: "Age alone: Youden cut-off", where: "Table 4", published: "0.541", cause: *horizon}
  hazard_ratio_1:
    claim: "Risk score 1: hazard ratio per SD (95% CI)"
    where: "Table 4"
    published: "3.13 (2.75, 3.57)"
    cause: &scores "The sample may differ, or our reading of the one sentence that defines the scores."
  r2_1: {claim: "Risk score 1: Royston's R²", where: "Table 4", published: "0.545", cause: *scores}
  r2_low_1: {claim: "Risk score 1: lower limit of R²", where: "Table 4", published: "0.468", cause: *scores}
  r2_high_1: {claim: "Risk score 1: upper limit of R²", where: "Table 4", published: "0.636", cause: "It may be a misprint: it is 0.091 above the estimate, and the other five upper limits are 0.067 to 0.073 above theirs."}
  aic_1: {claim: "Risk score 1: AIC", where: "Table 4", published: "5181.2", cause: *scores}
  delta_aic_1: {claim: "Risk score 1: Δ AIC", where: "Table 4", published: "-17.0", cause: *scores}
  sensitivity_1: {claim: "Risk score 1: sensitivity (%)", where: "Table 4", published: "80.9", cause: *horizon}
  specificity_1: {claim: "Risk score 1: specificity (%)", where: "Table 4", published: "64.7", cause: *horizon}
  c_1: {claim: "Risk score 1: C (95% CI)", where: "Table 4", published: "0.786 (0.763, 0.808)", cause: *scores}
  p_1: {claim: "Risk score 1: p against age alone", where: "Table 4", published: "0.05", cause: *scores}
  cutoff_1: {claim: "Risk score 1: Youden cut-off", where: "Table 4", published: "0.310", cause: *horizon}
  hazard_ratio_2: {claim: "Risk score 2: hazard ratio per SD (95% CI)", where: "Table 4", published: "3.16 (2.77, 3.60)", cause: *scores}
  r2_2: {claim: "Risk score 2: Royston's R²", where: "Table 4", published: "0.551", cause: *scores}
  r2_low_2: {claim: "Risk score 2: lower limit of R²", where: "Table 4", published: "0.475", cause: *scores}
  r2_high_2: {claim: "Risk score 2: upper limit of R²", where: "Table 4", published: "0.620", cause: *scores}
  aic_2: {claim: "Risk score 2: AIC", where: "Table 4", published: "5176.1", cause: *scores}
  delta_aic_2: {claim: "Risk score 2: Δ AIC", where: "Table 4", published: "-22.1", cause: *scores}
  sensitivity_2: {claim: "Risk score 2: sensitivity (%)", where: "Table 4", published: "81.5", cause: *horizon}
  specificity_2: {claim: "Risk score 2: specificity (%)", where: "Table 4", published: "64.2", cause: *horizon}
  c_2: {claim: "Risk score 2: C (95% CI)", where: "Table 4", published: "0.787 (0.764, 0.809)", cause: *scores}
  p_2: {claim: "Risk score 2: p against age alone", where: "Table 4", published: "0.05", cause: *scores}
  cutoff_2: {claim: "Risk score 2: Youden cut-off", where: "Table 4", published: "0.296", cause: *horizon}
  hazard_ratio_3: {claim: "Risk score 3: hazard ratio per SD (95% CI)", where: "Table 4", published: "3.17 (2.78, 3.61)", cause: *scores}
  r2_3: {claim: "Risk score 3: Royston's R²", where: "Table 4", published: "0.557", cause: *scores}
  r2_low_3: {claim: "Risk score 3: lower limit of R²", where: "Table 4", published: "0.482", cause: *scores}
  r2_high_3: {claim: "Risk score 3: upper limit of R²", where: "Table 4", published: "0.630", cause: *scores}
  aic_3: {claim: "Risk score 3: AIC", where: "Table 4", published: "5170.8", cause: *scores}
  delta_aic_3: {claim: "Risk score 3: Δ AIC", where: "Table 4", published: "-27.4", cause: *scores}
  sensitivity_3: {claim: "Risk score 3: sensitivity (%)", where: "Table 4", published: "77.0", cause: *horizon}
  specificity_3: {claim: "Risk score 3: specificity (%)", where: "Table 4", published: "69.1", cause: *horizon}
  c_3: {claim: "Risk score 3: C (95% CI)", where: "Table 4", published: "0.788 (0.766, 0.811)", cause: *scores}
  p_3: {claim: "Risk score 3: p against age alone", where: "Table 4", published: "0.03", cause: *scores}
  cutoff_3: {claim: "Risk score 3: Youden cut-off", where: "Table 4", published: "0.468", cause: *horizon}
  hazard_ratio_4: {claim: "Risk score 4: hazard ratio per SD (95% CI)", where: "Table 4", published: "3.19 (2.80, 3.63)", cause: *scores}
  r2_4: {claim: "Risk score 4: Royston's R²", where: "Table 4", published: "0.565", cause: *scores}
  r2_low_4: {claim: "Risk score 4: lower limit of R²", where: "Table 4", published: "0.492", cause: *scores}
  r2_high_4: {claim: "Risk score 4: upper limit of R²", where: "Table 4", published: "0.636", cause: *scores}
  aic_4: {claim: "Risk score 4: AIC", where: "Table 4", published: "5163.6", cause: *scores}
  delta_aic_4: {claim: "Risk score 4: Δ AIC", where: "Table 4", published: "-34.6", cause: *scores}
  sensitivity_4: {claim: "Risk score 4: sensitivity (%)", where: "Table 4", published: "72.4", cause: *horizon}
  specificity_4: {claim: "Risk score 4: specificity (%)", where: "Table 4", published: "72.7", cause: *horizon}
  c_4: {claim: "Risk score 4: C (95% CI)", where: "Table 4", published: "0.790 (0.767, 0.813)", cause: *scores}
  p_4: {claim: "Risk score 4: p against age alone", where: "Table 4", published: "0.02", cause: *scores}
  cutoff_4: {claim: "Risk score 4: Youden cut-off", where: "Table 4", published: "0.604", cause: *horizon}
  hazard_ratio_5: {claim: "Risk score 5: hazard ratio per SD (95% CI)", where: "Table 4", published: "3.26 (2.87, 3.71)", cause: *scores}
  r2_5: {claim: "Risk score 5: Royston's R²", where: "Table 4", published: "0.582", cause: *scores}
  r2_low_5: {claim: "Risk score 5: lower limit of R²", where: "Table 4", published: "0.511", cause: *scores}
  r2_high_5: {claim: "Risk score 5: upper limit of R²", where: "Table 4", published: "0.649", cause: *scores}
  aic_5: {claim: "Risk score 5: AIC", where: "Table 4", published: "5147.7", cause: *scores}
  delta_aic_5: {claim: "Risk score 5: Δ AIC", where: "Table 4", published: "-50.5", cause: *scores}
  sensitivity_5: {claim: "Risk score 5: sensitivity (%)", where: "Table 4", published: "74.0", cause: *horizon}
  specificity_5: {claim: "Risk score 5: specificity (%)", where: "Table 4", published: "72.0", cause: *horizon}
  c_5: {claim: "Risk score 5: C (95% CI)", where: "Table 4", published: "0.796 (0.774, 0.819)", cause: *scores}
  p_5: {claim: "Risk score 5: p against age alone", where: "Table 4", published: "<0.001", cause: *scores}
  cutoff_5: {claim: "Risk score 5: Youden cut-off", where: "Table 4", published: "0.564", cause: *horizon}
  largest_is_best: {claim: "Largest p of risk score 5 against the other scores", where: "Results", published: "<0.05", cause: *scores}
  calibration: {claim: "Smallest calibration p of age and risk scores 3 to 5", where: "Results, Fig. 2", published: ">0.05", cause: *horizon}
  most_missed: {claim: "The two metabolites whose removal lowers C most", where: "Additional analyses", published: "glucose, M-HDL-PL %", cause: *scores}
  genotyped: {claim: "People with APOE genotype", where: "Table S8", published: "4494", cause: *sample}
  apoe4_p: {claim: "Largest p of risk scores 3 to 5 against age, with APOE4 in each", where: "Additional analyses", published: "<0.05", cause: *scores}
  apoe4_gain: {claim: "Smallest rise in C when APOE4 is added", where: "Additional analyses", published: ">0", cause: *scores}
  top_decile:
    claim: "Agreement of observed and predicted rates in the top decile"
    where: "Results, Fig. 2"
    published: "poorer"
    lacking: "The text gives no number for it. The page redraws the figure."
  directions:
    claim: "Direction of the associations of creatinine, albumin, alanine, sphingomyelins and the lipid ratios"
    where: "Discussion"
    published: "in words"
    lacking: "The coefficients are in Table S6, which we lack. The page makes that table from its own data."
  other_sets:
    claim: "Largest p of risk score 5 against two earlier metabolite sets"
    where: "Additional analyses"
    published: "<0.01"
    lacking: "The sets are listed in the supplement, which we lack. Name them in comparison_sets to see the table."
  supplement:
    claim: "The values in Tables S1 to S9"
    where: "Supplement"
    published: "9 tables"
    lacking: "We lack the supplement. The page makes each of these tables from its own data."

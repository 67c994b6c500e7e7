# Each page of the book that comes from a notebook. All keys are optional:
#   notebook    under notebooks/, without .ipynb (default: the page's own name)
#   title       replaces the notebook's title, where one notebook makes several pages
#   parameters  passed to the notebook
#   quick       replace those in a --quick build
#   needs       pages whose results it reads; * matches any text
#   parallel    true if it keeps every core busy; other pages run side by side, a core each
#   seconds     about how long the full run takes on two cores, for the time left

jeffries2016/reads:
  seconds: 5
jeffries2016/calf:
  quick: {n_permutations: 200, n_subsets: 200, n_reruns: 3}
  seconds: 13
jeffries2016/networks:
  quick: {n_draws: 200, n_reruns: 3}
  seconds: 6
jeffries2016/sequences:
  seconds: 4
jeffries2016/audit:
  quick: {n_repeats: 3, n_permutations: 50, n_held_out_permutations: 10, n_permuted_repeats: 2, n_draws: 20, n_rule_cohorts: 5, n_rule_repeats: 2, n_cohorts: 3}
  seconds: 70

shigemizu2019/cohort:
  quick: {n_splits: 5}
  seconds: 6
shigemizu2019/split:
  quick: {n_splits: 5, n_ad_steps: 1}
  seconds: 30
shigemizu2019/ad:
  notebook: shigemizu2019/supervised_pca
  title: Supervised PCA for Alzheimer's disease
  parameters: {disease: AD}
  quick: &quick_supervised_pca {n_splits: 3, n_tuned_splits: 1, n_folds: 3, most_components: 12}
  parallel: true
  seconds: 100
shigemizu2019/vad:
  notebook: shigemizu2019/supervised_pca
  title: Supervised PCA for vascular dementia
  parameters: {disease: VaD}
  quick: *quick_supervised_pca
  parallel: true
  seconds: 35
shigemizu2019/dlb:
  notebook: shigemizu2019/supervised_pca
  title: Supervised PCA for dementia with Lewy bodies
  parameters: {disease: DLB}
  quick: *quick_supervised_pca
  parallel: true
  seconds: 38
shigemizu2019/mirnas:
  quick: {n_splits: 4}
  seconds: 15
shigemizu2019/prospective:
  quick: {n_splits: 4}
  seconds: 11
shigemizu2019/genes:
  needs: [shigemizu2019/ad, shigemizu2019/vad, shigemizu2019/dlb]
  quick: {n_lists: 100}
  seconds: 12
shigemizu2019/empty_spots:
  quick: {diseases: [DLB], n_folds: 3, n_repeats: 1, n_inner_folds: 2, thresholds: [1.5, 0.5], shifts: [1.0], most_markers: 60}
  seconds: 200
shigemizu2019/audit:
  needs: [shigemizu2019/prospective]
  quick: {n_folds: 2, n_repeats: 1, n_check_repeats: 1, n_inner_folds: 2, thresholds: [1.5, 0.5], n_halves: 2, n_permutations: 2, most_markers: 60}
  parallel: true
  seconds: 200

zhou2021/pair_signature:
  quick: {n_reruns: 0, max_candidates: 20, compare_rules: false, n_other_splits: 3}
  parallel: true
  seconds: 80
zhou2021/genes:
  needs: [zhou2021/pair_signature]
  quick: {n_lists: 100}
  seconds: 12
zhou2021/audit:
  quick: {n_splits: 2, n_clinical_splits: 30, max_candidates: 15, challenged_candidates: 5, n_folds: 2, n_repeats: 1}
  parallel: true
  seconds: 60

machado2022/elastic_net_cox:
  parameters:
    comparison_sets:
      - "Branched-chain amino acids: Isoleucine + Leucine + Valine"
      - "Routine lipids: LDL-C + HDL-C + Serum-TG"
  # Strong effects and a loose level, so that a small run still builds the risk scores.
  quick: {n_people: 1500, effect_scale: 3, level: 0.5, n_repeats: 1, n_repetitions: 2, n_outer: 3, n_inner: 3, l1_ratios: [0.5, 1], n_bootstrap: 20}
  parallel: true
  seconds: 255
machado2022/conversion:
  notebook: machado2022/elastic_net_cox
  title: The same procedure on real conversions to Alzheimer's disease
  parameters: {data: GSE150693, horizon: 3, n_repetitions: 20}
  quick: {n_repeats: 1, n_repetitions: 1, n_outer: 3, n_inner: 3, l1_ratios: [0.5, 1], n_bootstrap: 20}
  parallel: true
  seconds: 65
machado2022/audit:
  quick: {n_null_cohorts: 2, n_planted_cohorts: 2, n_repetitions: 1, n_people: 1500, n_fresh: 3000, n_outer: 3, n_inner: 3, l1_ratios: [0.5, 1]}
  parallel: true
  seconds: 100

across/engine:
  quick: {n_cohorts: 4, n_slow_cohorts: 2, n_repeats: 2, n_permutations: 9, n_answers: 1}
  parallel: true
  seconds: 330
across/travel:
  quick: {n_repeats: 1}
  seconds: 95
across/head_to_head:
  quick: {cohorts: [DLB, MCI], n_folds: 3, n_repeats: 1, most_markers: 30}
  parallel: true
  seconds: 125

your_cohort/analyse:
  title: "Tutorial: analyse your own cohort"
  quick: {n_folds: 3, n_repeats: 1, methods: [calf, lasso]}
  seconds: 90
your_cohort/competing_risks:
  quick: {n_repeats: 1}
  seconds: 12
your_cohort/validate:
  title: "Tutorial: validate a model in a new cohort"
  quick: {n_folds: 3, n_repeats: 1}
  seconds: 12
your_cohort/saved_models:
  seconds: 7
your_cohort/sweeps:
  quick: {first_limits: [6], added_limits: [], n_permutations: 50}
  seconds: 25

index:
  notebook: across/front_page
  needs: ["*/*"]
  seconds: 3
ledger:
  notebook: across/ledger
  needs: ["*/*"]
  seconds: 3
slips:
  notebook: across/slips
  needs: ["*/*"]
  seconds: 3
provenance:
  notebook: across/provenance
  needs: ["*/*"]
  seconds: 3

format: jb-book
root: index
parts:
  - caption: "Psychosis: Jeffries 2016"
    chapters:
      - file: jeffries2016/reads
      - file: jeffries2016/calf
      - file: jeffries2016/networks
      - file: jeffries2016/sequences
      - file: jeffries2016/audit
  - caption: "Three dementias: Shigemizu 2019"
    chapters:
      - file: shigemizu2019/cohort
      - file: shigemizu2019/split
      - file: shigemizu2019/ad
      - file: shigemizu2019/vad
      - file: shigemizu2019/dlb
      - file: shigemizu2019/mirnas
      - file: shigemizu2019/prospective
      - file: shigemizu2019/genes
      - file: shigemizu2019/empty_spots
      - file: shigemizu2019/audit
  - caption: "Lewy body dementia: Zhou 2021"
    chapters:
      - file: zhou2021/pair_signature
      - file: zhou2021/genes
      - file: zhou2021/audit
  - caption: "Midlife metabolites: Machado-Fragua 2022"
    chapters:
      - file: machado2022/elastic_net_cox
      - file: machado2022/conversion
      - file: machado2022/audit
  - caption: "Across the studies"
    chapters:
      - file: across/engine
      - file: across/travel
      - file: across/head_to_head
      - file: ledger
      - file: slips
  - caption: "Your own data"
    chapters:
      - file: your_cohort/analyse
      - file: your_cohort/competing_risks
      - file: your_cohort/validate
      - file: your_cohort/saved_models
      - file: your_cohort/sweeps
  - caption: "Manual"
    chapters:
      - file: manual/install
      - file: manual/rerun
      - file: manual/your-cohort
      - file: manual/panels
      - file: manual/manuscript
      - file: manual/tables
      - file: manual/large-cohorts
      - file: manual/saved-models
      - file: manual/validation
      - file: manual/sweeps
      - file: manual/data
      - file: manual/limits
      - file: manual/api
      - file: manual/benchmarks
      - file: manual/new-study
  - caption: "Appendix"
    chapters:
      - file: provenance
      - file: glossary
      - file: bibliography

csf_proteins:
  file: Bader2020_Alzheimer.xlsx
  url: https://raw.githubusercontent.com/MannLabs/OmicLearn/31c9b92230290c08fa935ad38aee8ce95b0fc803/omiclearn/data/Alzheimer.xlsx
  sha256: 4b627a0d98dc456ac23e3d6ffe3109b8f980a571c1a635edc65babe7b3abecf0
  content: Proteins in the cerebrospinal fluid of 197 people at four sites, 88 with biochemical Alzheimer's disease
  citation: Bader JM et al. Mol Syst Biol 2020;16:e9356, as distributed with OmicLearn
  terms: Apache-2.0

lymphoma_chop:
  <<: &lymphoma
    citation: Lenz G et al. N Engl J Med 2008;359:2313, as distributed with the R package bujar
    terms: GPL-2
  file: chop.rda
  url: https://raw.githubusercontent.com/cran/bujar/9dbf65067d18bd65681c51d167615b297860383e/data/chop.rda
  sha256: 9daa06f355f8225ef045b442660e6dcdbaeed26b9fad519539c0c97a43109323
  content: Tumour gene expression and survival of 181 people with lymphoma, treated with CHOP

lymphoma_rchop:
  <<: *lymphoma
  file: rchop.rda
  url: https://raw.githubusercontent.com/cran/bujar/9dbf65067d18bd65681c51d167615b297860383e/data/rchop.rda
  sha256: c3ea70b5441c912f2dcdfef9f0cb5be958984f522c473752b45e9aa70b96d9a1
  content: The same for 233 people who also had rituximab

paquid:
  file: Paquid.RData
  url: https://raw.githubusercontent.com/cran/timeROC/2f39a17d0841b5794c0780a7d36953c51393eaae/data/Paquid.RData
  sha256: 060d9b88350e2dfb5768f20635d1da9dd45a2d692885972a9bdfa91cf18d86ce
  content: Two cognitive scores, and the years to dementia or death, of 2,561 people of the PAQUID cohort
  citation: Blanche P et al. Stat Med 2013;32:5381, as distributed with the R package timeROC
  terms: GPL-2 or later

counts: ["*"]
sections:
  Discovery and validation cohorts: ["*discovery_*", "*validation_*", introduction]
  The groups: [sera, probes, youngest, "*_size"]

protocol:
  n_splits: 100
  seed: 0
claims:
  sera: {claim: Sera, where: Results, published: "1601"}
  probes: {claim: miRNAs on the chip, where: Methods, published: "2562"}
  ad_size: {claim: People in the group AD, where: Results, published: "1021"}
  vad_size: {claim: People in the group VaD, where: Results, published: "91"}
  dlb_size: {claim: People in the group DLB, where: Results, published: "169"}
  mci_size: {claim: People in the group MCI, where: Results, published: "32"}
  nc_size: {claim: People in the group NC, where: Results, published: "288"}
  discovery_size: {claim: People in the discovery cohort, where: Results, published: "786"}
  introduction:
    claim: People in the discovery and validation cohorts as first stated
    where: Introduction
    published: "1092 and 1089"
    cause: The Introduction's two figures add up to more than the 1,601 sera. The Results and Table 1 agree with the data.
  validation_size: {claim: People in the validation cohort, where: Results, published: "783"}
  ad_discovery_people: {claim: "AD in discovery: people", where: Table 1, published: "511"}
  ad_discovery_age: {claim: "AD in discovery: mean age", where: Table 1, published: "79.2"}
  ad_discovery_male: {claim: "AD in discovery: share of men", where: Table 1, published: "0.29"}
  ad_discovery_apoe4: {claim: "AD in discovery: mean APOE4 count", where: Table 1, published: "0.53"}
  ad_validation_people: {claim: "AD in validation: people", where: Table 1, published: "510"}
  ad_validation_age: {claim: "AD in validation: mean age", where: Table 1, published: "79.2"}
  ad_validation_male: {claim: "AD in validation: share of men", where: Table 1, published: "0.31"}
  ad_validation_apoe4: {claim: "AD in validation: mean APOE4 count", where: Table 1, published: "0.47"}
  vad_discovery_people: {claim: "VaD in discovery: people", where: Table 1, published: "46"}
  vad_discovery_age: {claim: "VaD in discovery: mean age", where: Table 1, published: "79.0"}
  vad_discovery_male: {claim: "VaD in discovery: share of men", where: Table 1, published: "0.63"}
  vad_discovery_apoe4: {claim: "VaD in discovery: mean APOE4 count", where: Table 1, published: "0.33"}
  vad_validation_people: {claim: "VaD in validation: people", where: Table 1, published: "45"}
  vad_validation_age: {claim: "VaD in validation: mean age", where: Table 1, published: "79.1"}
  vad_validation_male: {claim: "VaD in validation: share of men", where: Table 1, published: "0.56"}
  vad_validation_apoe4: {claim: "VaD in validation: mean APOE4 count", where: Table 1, published: "0.18"}
  dlb_discovery_people: {claim: "DLB in discovery: people", where: Table 1, published: "85"}
  dlb_discovery_age: {claim: "DLB in discovery: mean age", where: Table 1, published: "79.5"}
  dlb_discovery_male: {claim: "DLB in discovery: share of men", where: Table 1, published: "0.45"}
  dlb_discovery_apoe4: {claim: "DLB in discovery: mean APOE4 count", where: Table 1, published: "0.34"}
  dlb_validation_people: {claim: "DLB in validation: people", where: Table 1, published: "84"}
  dlb_validation_age: {claim: "DLB in validation: mean age", where: Table 1, published: "79.5"}
  dlb_validation_male: {claim: "DLB in validation: share of men", where: Table 1, published: "0.36"}
  dlb_validation_apoe4: {claim: "DLB in validation: mean APOE4 count", where: Table 1, published: "0.30"}
  nc_discovery_people: {claim: "NC in discovery: people", where: Table 1, published: "144"}
  nc_discovery_age: {claim: "NC in discovery: mean age", where: Table 1, published: "71.7"}
  nc_discovery_male: {claim: "NC in discovery: share of men", where: Table 1, published: "0.49"}
  nc_discovery_apoe4: {claim: "NC in discovery: mean APOE4 count", where: Table 1, published: "0.22"}
  nc_validation_people: {claim: "NC in validation: people", where: Table 1, published: "144"}
  nc_validation_age: {claim: "NC in validation: mean age", where: Table 1, published: "71.8"}
  nc_validation_male: {claim: "NC in validation: share of men", where: Table 1, published: "0.56"}
  nc_validation_apoe4: {claim: "NC in validation: mean APOE4 count", where: Table 1, published: "0.15"}
  youngest:
    claim: Age of the youngest person
    where: Methods
    published: ">60"
    cause: Some ages are recorded as exactly 60; in whole years, those people may be just over 60.
  mmse:
    claim: MMSE score of every control
    where: Methods
    published: ">23"
    lacking: The series has no MMSE scores.

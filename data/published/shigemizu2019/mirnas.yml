# These only recount the published lists.
counts: ["*_only", "*_share", vad_dlb, all_three, union]
sections:
  Two miRNAs reported before: ["MIMAT*"]
  Their overlap: ["*"]

protocol:
  n_splits: 50
  seed: 0
claims:
  ad_only: {claim: miRNAs of AD alone, where: Fig. 4a, published: "29"}
  vad_only: {claim: miRNAs of VaD alone, where: Fig. 4a, published: "18"}
  dlb_only: {claim: miRNAs of DLB alone, where: Fig. 4a, published: "34"}
  vad_dlb: {claim: miRNAs of VaD and DLB but not AD, where: Fig. 4a, published: "32"}
  all_three: {claim: miRNAs of all three dementias, where: Fig. 4a, published: "31"}
  union: {claim: miRNAs of any dementia, where: Results, published: "162"}
  ad_share: {claim: Share of AD's miRNAs that are its alone, where: Results, published: "0.371"}
  vad_share: {claim: Share of VaD's miRNAs that are its alone, where: Results, published: "0.209"}
  dlb_share: {claim: Share of DLB's miRNAs that are its alone, where: Results, published: "0.309"}
  shared_share:
    claim: Share of all selected miRNAs that the three dementias share
    where: Results
    published: "0.191"
  ad_leads: {claim: "AD's share of miRNAs of its own, less the next dementia's", where: Results, published: ">0"}
  MIMAT0004947: {claim: The previously reported MIMAT0004947 is in the AD model, where: Results, published: "yes"}
  MIMAT0022726: {claim: The previously reported MIMAT0022726 is in the AD model, where: Results, published: "yes"}
  z_values:
    claim: Coefficients and z-values of the AD miRNAs
    where: Supplementary Data 2
    published: "a table"
    lacking: The split of the AD cases is not recovered. The chapter compares signs and sizes.
  other_reported:
    claim: Other previously reported miRNAs are not significant
    where: Supplementary Data 1
    published: "a table"
    lacking: We do not have this list.

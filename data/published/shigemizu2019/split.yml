sections:
  The search: [z_values]

claims:
  z_values:
    claim: Coefficients and z-values of the VaD and DLB miRNAs
    where: Supplementary Data 2
    published: "a table"

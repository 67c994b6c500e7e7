sections:
  Alignment scores: [example, mean_score]
  A pool to compare with: [random_mean, as_large, p, other_weights]

protocol:
  mirnas: [miR-941, miR-103a-3p, miR-199a-3p, miR-92a-3p, miR-31-5p]
  pool_size: 87
  n_draws: 1000
  seed: 0
claims:
  example: {claim: Alignment score of miR-199a-3p and miR-941, where: Results, published: "9"}
  mean_score: {claim: Mean alignment score of the five miRNAs, where: Results, published: "6.4", cause: "Equation 1 is missing from our copy of the text, so its five miRNAs are taken from other passages."}
  random_mean: {claim: Mean alignment score of random sets of five, where: Results, published: "5.1"}
  as_large: {claim: "Random sets, of 1,000, that score as highly", where: Results, published: "19"}
  p: {claim: Monte Carlo p-value of the similarity, where: Results, published: "0.02"}
  other_weights:
    claim: The similarity is significant under other weights too
    where: Results
    published: "yes"
  ingenuity:
    claim: Robustly expressed miRNAs that are in the Ingenuity database
    where: Results
    published: "92"
    lacking: Ingenuity is proprietary, and the list of 136 is unpublished.
  let_7:
    claim: Members of the let-7 family among the 136 miRNAs
    where: Results
    published: "9"
    lacking: The list of 136 is unpublished.

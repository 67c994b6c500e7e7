headlines: [more_edges]
counts: [all_pairs, pairs]
sections:
  With smaller draws: [more_edges]
  What counts as an edge: ["*"]

protocol:
  n_markers: 40
  n_draws: 1000
  draw_sizes: [25, 23, 21]
  threshold: 0.5878
  edge_share: 0.5
  n_reruns: 40
  seed: 0
claims:
  all_pairs: {claim: Pairs of the 136 miRNAs, where: Results, published: "9180"}
  pairs: {claim: Pairs of the 40 most abundant miRNAs, where: Results, published: "780"}
  threshold_p: {claim: Chance that r exceeds 0.5878 in 25 normal pairs, where: Results, published: "1.00E-3", cause: &sides "The paper does not say whether its probability is one-sided; ours is."}
  expected: {claim: Pairs expected above the threshold by chance, where: Results, published: "0.78", cause: *sides}
  more_edges:
    claim: Non-progressors have more edges than progressors
    where: Figs 4 and 5
    published: "yes"
    cause: "Depends on the random draws, and the paper does not say whether its threshold changed with their size."
  in_not_progressed:
    claim: Of miR-941 and miR-103a-3p, how many are in the non-progressors' network
    where: Fig. 4
    published: "2"
    note: The two columns are inferred from their abundance ranks.
    cause: An edge near the cut-off can fall either way.
  in_progressed:
    claim: Of miR-941 and miR-103a-3p, how many are in the progressors' network
    where: Fig. 5
    published: "0"
    note: The two columns are inferred from their abundance ranks.
    cause: The 18th column has edges among progressors in this file, under other seeds too. Either the inferred name is wrong, or the paper drew its networks from values that differ from the file's.
  unaffected:
    claim: The unaffected group's network
    where: Fig. 3
    published: (figure)
    lacking: The unaffected group is not in the file.

counts: [sequences, excluded]
sections:
  From reads to z-scores: [sequences]
  Counting exact matches: [detected, trimmed_ratio]
  Keeping the robustly expressed miRNAs: [robust, "superabundant*"]

protocol: {trim_5: 2, trim_3: 4, min_reads: 10000, superabundant_share: 0.5, top: 30}
claims:
  sequences: {claim: Mature human sequences in miRBase 21, where: Methods, published: "2588"}
  detected: {claim: miRNAs with at least one read, where: Methods, published: "1569"}
  trimmed_ratio: {claim: Matches after trimming over matches before, where: Methods, published: "1.79"}
  robust: {claim: "miRNAs with at least 10,000 reads", where: Methods, published: "137"}
  superabundant: {claim: The superabundant miRNA, where: Methods, published: miR-486-5p}
  superabundant_share: {claim: Its share of all reads, where: Methods, published: 62%}
  excluded:
    claim: Samples kept, of 100, after excluding those with few reads
    where: Methods
    published: "94"
    lacking: The paper's reads are not public.
  trimmed_choice:
    claim: Places, with trimmed sequences, of the markers chosen first, second and fourth
    where: Methods
    published: 1, 2, 5
    lacking: The paper's reads are not public.

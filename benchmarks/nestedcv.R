# nestedcv on given outer folds. The folder holds cohort.csv and job.json, and gets answer.json.
if (!requireNamespace("nestedcv", quietly = TRUE)) quit(status = 3)
folder <- commandArgs(TRUE)[1]
job <- jsonlite::read_json(file.path(folder, "job.json"))
table <- data.table::fread(file.path(folder, "cohort.csv"), nThread = 1)
y <- factor(table$case)
x <- as.matrix(table[, -"case"])
is_marker <- !colnames(x) %in% unlist(job$covariates)

set.seed(0)
folds <- list()
for (number in seq_along(job$held_out)) {
  # Like the report, it fits one final model, however many repeats there are.
  fit <- nestedcv::nestcv.glmnet(
    y, x, family = "binomial", alphaSet = c(0, 0.5, 1), n_inner_folds = 5,
    outer_folds = lapply(job$held_out[[number]], function(rows) unlist(rows) + 1),
    penalty.factor = as.numeric(is_marker), finalCV = if (number == 1) TRUE else NA
  )
  folds <- c(folds, lapply(unname(fit$outer_result), function(fold) list(
    score = fold$preds$predyp, n_markers = sum(names(fold$coef) %in% colnames(x)[is_marker])
  )))
}
jsonlite::write_json(folds, file.path(folder, "answer.json"), digits = NA, auto_unbox = TRUE)

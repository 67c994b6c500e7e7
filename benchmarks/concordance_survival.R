# Times R's survival package on the job that bench_concordance.py wrote to a folder.
# It calls the package's fitting functions directly, which spares it formulas and data frames.
if (!requireNamespace("survival", quietly = TRUE) || !requireNamespace("jsonlite", quietly = TRUE)) {
  quit()
}
library(survival)
arguments <- commandArgs(TRUE)
job <- arguments[2]
n <- as.integer(arguments[3])
table <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), n, byrow = TRUE)
y <- Surv(table[, 1], table[, 2])
x <- table[, -(1:2), drop = FALSE]

cox <- function(x, y, init = NULL) {
  coxph.fit(x, y, NULL, NULL, init, coxph.control(), NULL, "breslow", NULL, resid = FALSE)
}
work <- list(
  concordance = function() {
    fit <- concordancefit(y, x[, 1], reverse = TRUE, timefix = FALSE)
    c(fit$concordance, sqrt(fit$var))
  },
  paired = function() {
    new <- concordancefit(y, x[, 1], reverse = TRUE, timefix = FALSE, influence = 1)
    old <- concordancefit(y, x[, 2], reverse = TRUE, timefix = FALSE, influence = 1)
    c(new$concordance - old$concordance, sqrt(sum((new$dfbeta - old$dfbeta)^2)))
  },
  screen = function() {
    start <- c(cox(x[, 1:4], y)$coefficients, 0)
    sapply(5:ncol(x), function(j) cox(x[, c(1:4, j)], y, start)$coefficients[5])
  }
)[[job]]

seconds <- Inf
for (attempt in seq_len(if (job == "screen") 1 else 5)) {
  start <- Sys.time()
  result <- work()
  seconds <- min(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
cat(jsonlite::toJSON(list(seconds = seconds, result = unname(result)), digits = NA, auto_unbox = TRUE))

# Nested cv.glmnet, with CSC and Score for the held-out risks, on the folds in job.json.
needed <- c("glmnet", "riskRegression", "data.table", "jsonlite")
if (!all(sapply(needed, requireNamespace, quietly = TRUE))) quit(status = 3)
suppressMessages({library(survival); library(prodlim); library(riskRegression)})
folder <- commandArgs(TRUE)[1]
job <- jsonlite::fromJSON(file.path(folder, "job.json"), simplifyMatrix = FALSE)
cohort <- data.table::fread(file.path(folder, "cohort.csv"), nThread = 1, data.table = FALSE)
# Centring changes no Cox coefficient, and glmnet 5.0 stops far from the optimum without it.
x <- scale(as.matrix(cohort[, -(1:2)]), scale = FALSE)
is_marker <- !colnames(x) %in% job$covariates

# Each cause gets a Cox model of the covariates and the tuned panel's score.
fitted <- function(train) {
  y <- Surv(cohort$time, cohort$status == 1)[train]
  inner <- sample(rep_len(1:5, length(train)))
  fits <- lapply(c(0, 0.5, 1), function(alpha) {
    glmnet::cv.glmnet(x[train, ], y, family = "cox", alpha = alpha, foldid = inner,
                      penalty.factor = as.numeric(is_marker), cox.ties = "breslow")
  })
  best <- fits[[which.min(sapply(fits, function(fit) min(fit$cvm)))]]
  people <- cohort[c("time", "status", job$covariates)]
  people$panel <- c(x[, is_marker] %*% coef(best, s = "lambda.min")[is_marker])
  terms <- list(model = c(job$covariates, if (any(people$panel != 0)) "panel"), baseline = job$covariates)
  models <- lapply(terms, function(each) CSC(reformulate(each, "Hist(time, status)"), people[train, ]))
  list(people = people, models = models)
}

set.seed(0)
everyone <- seq_len(nrow(cohort))
final <- fitted(everyone)
folds <- lapply(job$held_out, function(rows) {
  fit <- fitted(everyone[-(rows + 1)])
  scores <- Score(fit$models, Hist(time, status) ~ 1, fit$people[rows + 1, ], times = job$horizon,
                  cause = 1, null.model = FALSE, se.fit = FALSE, contrasts = FALSE)
  list(horizon_auc = scores$AUC$score$AUC[1], brier = scores$Brier$score$Brier[1])
})
jsonlite::write_json(folds, file.path(folder, "answer.json"), digits = NA, auto_unbox = TRUE)

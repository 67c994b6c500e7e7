# Writes delayed_entry.json: an invented cohort on the age scale, in whole years so that entries,
# events and censoring all tie, and what survival and glmnet make of it. Run from this folder.
library(glmnet)
library(survival)
options(warn = 2)
glmnet.control(thresh = 1e-14, epsnr = 1e-12, mxitnr = 1000, maxit = 3e6, fdev = 0, devmax = 1)

set.seed(1)
n <- 150
entry <- sample(60:85, n, replace = TRUE)
X <- round(matrix(rnorm(n * 5), n) + (entry - 72) / 10, 1)
onset <- rexp(n, 0.1 * exp(0.6 * X[, 1] - 0.5 * X[, 2]))
end <- runif(n, 0, 15)
time <- entry + ceiling(pmin(onset, end))
event <- as.integer(onset <= end)
y <- Surv(entry, time, event)
centred <- scale(X, scale = FALSE)
lambdas <- c(0.1, 0.03, 0.01, 0.001)
fold <- rep_len(1:3, n)

fits <- sapply(c("breslow", "efron"), simplify = FALSE, function(ties) {
  fit <- coxph(y ~ X, ties = ties)
  path <- glmnet(centred, y, family = "cox", alpha = 0.5, lambda = lambdas, cox.ties = ties)
  list(coef = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))), loglik = fit$loglik,
       expected = unname(predict(fit, type = "expected")), path = t(as.matrix(path$beta)),
       adjusted = sapply(2:5, function(j) unname(coef(coxph(y ~ X[, 1] + X[, j], ties = ties))[2])))
})
cv <- cv.glmnet(centred, y, family = "cox", alpha = 0.5, lambda = lambdas, foldid = fold,
                cox.ties = "breslow")$cvm
C <- concordance(y ~ X[, 1], reverse = TRUE)

versions <- list(R = R.version.string, glmnet = format(packageVersion("glmnet")),
                 survival = format(packageVersion("survival")))
jsonlite::write_json(list(versions = versions, X = X, entry = entry, time = time, event = event,
                          lambdas = lambdas, fold = fold, fits = fits, cv_deviance_per_person = cv,
                          concordance = C$concordance, concordance_se = sqrt(C$var)),
                     "delayed_entry.json", digits = I(9), auto_unbox = TRUE)

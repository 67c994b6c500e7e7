# Rscript tests/oracles/validation.R > tests/oracles/validation.json
# A typed model in a simulated cohort whose true effects are weaker than the model's.
suppressMessages({ library(survival); library(riskRegression); library(prodlim); library(pROC) })
set.seed(1)
n <- 400
d <- data.frame(age = round(runif(n, 60, 90), 1), tau = round(rlnorm(n, 1, 0.6), 2))
d$score <- 0.06 * (d$age - 75) + 1.2 * log(d$tau) - 1.2
d$case <- rbinom(n, 1, plogis(-1 + 0.7 * d$score))
ends <- cbind(runif(n, 3, 12), rexp(n, 0.05 * exp(0.7 * d$score)), rexp(n, 0.05 * exp(0.1 * (d$age - 75))))
d$status <- apply(ends, 1, which.min) - 1
d$years <- round(apply(ends, 1, min), 5) + 0.001

risk <- plogis(d$score)
line <- glm(case ~ score, binomial, d)
level <- glm(case ~ 1, binomial, d, offset = score)
binary <- list(
  auc = as.numeric(ci.auc(d$case, risk, quiet = TRUE))[c(2, 1, 3)],
  slope = c(coef(line)[[2]], confint.default(line)[2, ]),
  intercept = c(coef(level)[[1]], confint.default(level)),
  observed_over_expected = mean(d$case) / mean(risk),
  brier = mean((d$case - risk)^2),
  recalibrated = fitted(line)
)

risk <- 1 - 0.8^exp(d$score)
scored <- Score(list(risk), Hist(years, status) ~ 1, d, times = 5, cause = 1, null.model = FALSE)
cox <- coxph(Surv(years, status == 1) ~ score, d, ties = "breslow")
by_age <- Surv(d$age, d$age + d$years, d$status == 1)
late <- coxph(by_age ~ score, d, ties = "breslow")
causes <- CSC(list(Hist(years, status) ~ score, Hist(years, status) ~ score + age), d)
timed <- list(
  c_index = concordance(cox)$concordance,
  slope = c(coef(cox)[[1]], confint(cox)),
  horizon_auc = scored$AUC$score$AUC,
  brier = scored$Brier$score$Brier,
  observed_over_expected = summary(survfit(Surv(years, factor(status)) ~ 1, d), times = 5)$pstate[2] / mean(risk),
  late_c_index = concordance(late)$concordance,
  late_slope = coef(late)[[1]],
  recalibrated = as.numeric(predictRisk(causes, d, times = 5, cause = 1))
)

packages <- c("survival", "riskRegression", "pROC")
versions <- c(R = as.character(getRversion()), sapply(packages, function(p) as.character(packageVersion(p))))
d$score <- NULL
results <- list(versions = as.list(versions), data = d, binary = binary, timed = timed)
cat(jsonlite::toJSON(results, digits = 8, auto_unbox = TRUE, dataframe = "columns"))

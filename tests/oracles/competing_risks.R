# Writes competing_risks.json: a cohort with death as a competing event, tied times and late entry,
# and what survival and riskRegression make of it. Run from this folder: Rscript competing_risks.R
library(survival)
suppressMessages({library(riskRegression); library(prodlim)})
set.seed(31)
n <- 300
people <- data.frame(age = round(rnorm(n, 72, 5), 1), female = rbinom(n, 1, 0.5))
people$a <- round(rnorm(n), 2)
people$b <- round(rnorm(n), 2)
onset <- rexp(n, 0.04 * exp(0.08 * (people$age - 72) + 0.6 * people$a))
death <- rexp(n, 0.06 * exp(0.1 * (people$age - 72) - 0.4 * people$female + 0.5 * people$b))
last_seen <- runif(n, 2, 20)
people$time <- ceiling(10 * pmin(onset, death, last_seen)) / 10
people$status <- ifelse(last_seen < pmin(onset, death), 0, ifelse(onset < death, 1, 2))
people$exit <- round(people$age + people$time, 1)
horizon <- 8.05

risk_of <- function(formula, ties) {
  c(predictRisk(CSC(formula, people, ties = ties), people, times = horizon, cause = 1))
}
full <- Hist(time, status) ~ age + female + a + b
risk <- risk_of(full, "breslow")
clinical <- risk_of(Hist(time, status) ~ age + female, "breslow")
scores <- Score(
  list(model = matrix(risk), clinical = matrix(clinical)), Hist(time, status) ~ 1, people,
  times = horizon, cause = 1, null.model = FALSE, conservative = TRUE
)
curve <- summary(survfit(Surv(time, factor(status)) ~ 1, people), times = c(2, 5, horizon, 12))

# With age as the time scale, the risk over the next years of someone who enters at their own age.
late <- lapply(1:2, function(cause) {
  coxph(Surv(age, exit, status == cause) ~ female + a + b, people, ties = "breslow", model = TRUE)
})
some <- which(people$age > 68 & people$age < 78)[1:20]
from_entry <- sapply(some, function(row) {
  hazards <- sapply(late, function(model) {
    fit <- survfit(model, newdata = people[row, ])
    inside <- fit$time > people$age[row] & fit$time <= people$age[row] + horizon
    diff(c(0, fit$cumhaz))[inside]
  })
  sum(head(c(1, cumprod(1 - rowSums(hazards))), -1) * hazards[, 1])
})

jsonlite::write_json(
  list(
    versions = sapply(c("survival", "riskRegression"), function(p) format(packageVersion(p)), simplify = FALSE),
    people = as.list(people), horizon = horizon,
    risk = list(breslow = risk, efron = risk_of(full, "efron")), clinical = clinical,
    auc = scores$AUC$score[, c("AUC", "se")], auc_gain = scores$AUC$contrasts[, c("delta.AUC", "se")],
    brier = scores$Brier$score[, c("Brier", "se")],
    incidence = list(time = curve$time, risk = curve$pstate[, 2], standard_error = curve$std.err[, 2]),
    from_entry = list(row = some - 1, risk = from_entry)
  ),
  "competing_risks.json", digits = I(9), auto_unbox = TRUE, dataframe = "columns"
)

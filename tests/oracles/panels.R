# Writes panels.json: ordinary models of a small cohort, cox.zph, and pmsampsize's sample sizes.
# Run from this folder: Rscript panels.R
library(survival)
set.seed(31)
n <- 200
people <- data.frame(age = round(rnorm(n, 60, 6)), female = rbinom(n, 1, 0.4))
people$a <- round(rnorm(n) + 0.05 * (people$age - 60), 2)
people$b <- round(100 * rexp(n))
people$case <- rbinom(n, 1, plogis(0.05 * (people$age - 60) + 0.7 * people$a))
onset <- rweibull(n, 1 + people$female, 10 * exp(-0.03 * (people$age - 60) - 0.3 * people$a))
last_seen <- runif(n, 2, 20)
people$time <- ceiling(2 * pmin(onset, last_seen)) / 2
people$event <- as.integer(onset <= last_seen)
people$entry <- floor(people$time * runif(n) * rbinom(n, 1, 0.6))
people$only_cases <- as.integer(people$case == 1 & runif(n) < 0.1)

effects <- function(fit, clinical) {
  terms <- summary(fit)$coefficients[c("a", "b", "age", "female"), ]
  alone <- sapply(c("a", "b"), function(marker) {
    own <- summary(update(clinical, paste("~ . + scale(", marker, ")")))$coefficients
    c(exp(own[nrow(own), 1]), own[nrow(own), ncol(own)])
  })
  test <- anova(clinical, fit, test = "Chisq")
  list(
    ratio = exp(terms[, 1]), limits = exp(confint.default(fit)[rownames(terms), ]),
    p = terms[, ncol(terms)], p_value = test[2, ncol(test)], alone = t(alone)
  )
}
cox <- function(outcome) {
  people$outcome <<- outcome
  fit <- coxph(outcome ~ a + b + age + female, people, ties = "breslow")
  c(effects(fit, update(fit, ~ age + female)), list(zph = cox.zph(fit)$table[, c("chisq", "p")]))
}
fit <- glm(case ~ a + b + age + female, binomial, people, epsilon = 1e-12)
separated <- suppressWarnings(glm(case ~ only_cases + age + female, binomial, people))
beyond <- function(effect) {
  deviance(glm(case ~ age + female + offset(effect * only_cases), binomial, people)) -
    deviance(separated) - qchisq(0.95, 1)
}
needed <- function(...) pmsampsize::pmsampsize(...)$results_table[, "Samp_size"]

jsonlite::write_json(
  list(
    versions = list(
      R = R.version.string, survival = format(packageVersion("survival")),
      pmsampsize = format(packageVersion("pmsampsize"))
    ),
    people = as.list(people), binary = effects(fit, update(fit, ~ age + female)),
    lower_limit_if_separated = exp(uniroot(beyond, c(-5, 10), tol = 1e-9)$root),
    from_start = cox(Surv(people$time, people$event)),
    late_entry = cox(Surv(people$entry, people$time, people$event)),
    binary_size = needed("b", csrsquared = 0.288, parameters = 24, prevalence = 0.174),
    survival_size = needed(
      "s", csrsquared = 0.051, parameters = 30, rate = 0.065, timepoint = 2, meanfup = 2.07
    )
  ),
  "panels.json", digits = 10, auto_unbox = TRUE
)

# The peers of accuracy-survival.js: Cox regression with restricted cubic splines, and a random survival forest.
# Usage: Rscript accuracy-survival.R data.csv horizon result.csv. The table has time, event, fold and the inputs.
suppressPackageStartupMessages({
  library(survival)
  library(splines)
  library(ranger)
})
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1], stringsAsFactors = TRUE, na.strings = "")
horizon <- as.numeric(arguments[2])
inputs <- setdiff(names(data), c("time", "event", "fold"))
result <- data.frame(cox = rep(NA, nrow(data)), coxSeconds = NA, forest = NA, forestSeconds = NA)
seconds <- function(work) sum(system.time(work)[1:2])

# Four knots at Harrell's quantiles, for each number that has at least ten values.
term <- function(name, values) {
  if (!is.numeric(values) || length(unique(values)) < 10) return(name)
  knots <- unique(unname(quantile(values, c(0.05, 0.35, 0.65, 0.95))))
  if (length(knots) < 3) return(name)
  ends <- c(1, length(knots))
  sprintf("ns(%s, knots = %s, Boundary.knots = %s)", name, deparse1(knots[-ends]), deparse1(knots[ends]))
}

for (fold in unique(data$fold)) {
  tested <- data$fold == fold
  filled <- data
  for (name in inputs) {
    known <- na.omit(data[!tested, name])
    filled[is.na(filled[[name]]), name] <- if (is.numeric(known)) median(known) else names(which.max(table(known)))
  }
  train <- filled[!tested, c("time", "event", inputs)]
  test <- filled[tested, ]

  formula <- reformulate(mapply(term, inputs, train[inputs]), "Surv(time, event)")
  result$coxSeconds[tested] <- seconds(model <- coxph(formula, train, model = TRUE))
  baseline <- basehaz(model, centered = FALSE)
  hazard <- baseline$hazard[findInterval(horizon, baseline$time)]
  result$cox[tested] <- 1 - exp(-hazard * exp(predict(model, test, reference = "zero")))

  # With every event time, the forest takes many times as long on the large cohorts.
  times <- sort(unique(c(horizon, quantile(train$time[train$event == 1], seq(0, 1, length.out = 150), type = 1))))
  result$forestSeconds[tested] <- seconds(
    model <- ranger(Surv(time, event) ~ ., train, time.interest = times, oob.error = FALSE, num.threads = 1, seed = 1, verbose = FALSE)
  )
  predicted <- predict(model, test, num.threads = 1)
  result$forest[tested] <- 1 - predicted$survival[, findInterval(horizon, predicted$unique.death.times)]
}
write.csv(result, arguments[3], row.names = FALSE)

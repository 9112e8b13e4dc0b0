# The peer of cox.js. Arguments: a file of doubles (times, events, then x row by row), its rows and its columns.
library(survival)
args <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(args[2])
cols <- as.integer(args[3])
input <- file(args[1], "rb")
time <- readBin(input, "double", rows)
event <- readBin(input, "double", rows)
x <- matrix(readBin(input, "double", rows * cols), rows, cols, byrow = TRUE)
close(input)

took <- system.time(fit <- coxph(Surv(time, event) ~ x))

numbers <- function(values) paste(sprintf("%.17g", values), collapse = ",")
cat(sprintf(
  '{"name":"coxph (R %s, survival %s)","seconds":%s,"cpuSeconds":%s,"iterations":%d,"logLikelihood":%s,',
  getRversion(), packageVersion("survival"), numbers(took[["elapsed"]]),
  numbers(took[["user.self"]] + took[["sys.self"]]), fit$iter, numbers(fit$loglik[2])
))
cat('"coefficients":[', numbers(coef(fit)), '],"standardErrors":[', numbers(sqrt(diag(vcov(fit)))), "]}\n")

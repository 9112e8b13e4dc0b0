# R's side of bench/claims.js: Rscript claims.R CLAIMS.csv FLAGS.csv
suppressMessages({
  library(comorbidity)
  library(data.table)
})
paths <- commandArgs(trailingOnly = TRUE)
setDTthreads(1)
reading <- system.time(claims <- fread(paths[1], select = c("id", "diagnosis"), colClasses = "character"))
flagging <- system.time(
  flags <- comorbidity(claims, id = "id", code = "diagnosis", map = "elixhauser_icd9_quan", assign0 = FALSE)
)
fwrite(flags, paths[2])
cat(sprintf(
  '{"name":"R %s, comorbidity %s","reading":%f,"flagging":%f}',
  getRversion(), packageVersion("comorbidity"), reading[["elapsed"]], flagging[["elapsed"]]
))
message("processor ", sum(proc.time()[c("user.self", "sys.self")]))
if (file.exists("/proc/self/status")) {
  message("peak ", gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)))
}

# ashr's posterior means under two of its priors, for accuracy.py: Rscript accuracy.R IN OUT
files <- commandArgs(trailingOnly = TRUE)
items <- read.csv(files[1])
shrunk <- sapply(c("normal", "halfuniform"), function(family) {
  fit <- ashr::ash(items$average, items$error, mixcompdist = family, method = "shrink",
                   mode = "estimate", outputlevel = c("fitted_g", "PosteriorMean"))
  ashr::get_pm(fit)
})
write.csv(shrunk, files[2], row.names = FALSE)

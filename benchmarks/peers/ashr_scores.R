# Fit ashr to the rated items' averages, score them, and print the seconds: BOOKS.csv
suppressMessages(library(ashr))
stars <- as.matrix(read.csv(commandArgs(TRUE)[1])[paste0("RatingDist", 1:5)])

start <- Sys.time()
stars <- stars[rowSums(stars) > 0, ]
count <- rowSums(stars)
average <- drop(stars %*% 1:5) / count
variance <- sum(drop(stars %*% (1:5)^2) - count * average^2) / sum(count - 1)
# ashr's defaults, around the mean. Letting it estimate the mode takes many times longer.
fit <- ash(average, sqrt(variance / count), mode = mean(average))
score <- get_pm(fit)
cat(as.numeric(Sys.time() - start, units = "secs"), "\n")

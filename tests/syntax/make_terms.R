# Writes terms.tsv: seeded formulas and their terms by R. From the repository's root: Rscript tests/syntax/make_terms.R
set.seed(1)
part <- function(depth) {
  if (depth == 0 || runif(1) < 0.25) return(sample(c(letters[1:4], "log(e)"), 1))
  left <- part(depth - 1); right <- part(depth - 1)
  switch(sample(6, 1, prob = c(3, 3, 3, 1, 1, 1)),
         paste(left, sample(c("+", "-"), 1, prob = c(3, 1)), right), paste0(left, ":", right), paste(left, "*", right),
         paste(left, "/", right), sprintf("(%s + %s)^%d", left, right, sample(2:3, 1)), sprintf("(%s + %s)", left, right))
}
fixed <- c("1", "0 + a", "a - 1", "-1 + a", "a + 0", "a - 0", "a - 1 + 1", "a + -1", "a + (b - 1)", "a + (0 + b)", "a - (b - 1)",
           "a * b + -a", "a * b + (c - a)", "-a + b", "a + a", "b:a + a:b", "a:a", "a * b - a:b", "(a + b + c)^2 - a:b", "(a + b) / c",
           "a / (b + c)", "a / b / c", "(a + b):(c + d)", "a * b * c", "b:c + a", "a * (b - 1)", "a * (0 + b)", "(1 + a):b", "(1 + a) * b",
           "(a + b - 1)^2", "(a + b + c - a)^2", "(a * b + c)^2", "0 + (1 + a)", "a + I(a^2) + poly(b, degree = 2)")
sides <- unique(c(fixed, replicate(300, paste0(part(3), sample(c("", " - 1", " + 0"), 1, prob = c(8, 1, 1))))))
labels <- vapply(sides, function(side) {
  found <- terms(as.formula(paste("y ~", side)))
  paste(c(if (attr(found, "intercept")) "1", attr(found, "term.labels")), collapse = ";")
}, "")
writeLines(paste(sides, labels, sep = "\t")[nzchar(labels)], "tests/syntax/terms.tsv")

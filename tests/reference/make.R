# Writes values.json and the simulated data beside it. From the repository's root: Rscript tests/reference/make.R
# Each case's `method` is the call that gave its numbers, with `d` as the data. Terms keep R's names.

suppressPackageStartupMessages({
  library(fixest); library(sandwich); library(lmtest); library(marginaleffects); library(splines); library(clubSandwich)
  library(lmerTest); library(survival)
})
setFixest_notes(FALSE)
setFixest_nthreads(1)
tight <- glm.control(epsilon = 1e-14, maxit = 200)

# Simulated data. Cases read the saved files, so the rounding is part of the data.

save_data <- function(name, d) {
  path <- sprintf("tests/reference/%s.csv", name)
  d[] <- lapply(d, function(column) if (is.double(column)) round(column, 4) else column)
  write.csv(d, path, row.names = FALSE, quote = FALSE)
  path
}
set.seed(1)
series <- save_data("series", local({
  x <- as.numeric(arima.sim(list(ar = 0.6), 150)); z <- rnorm(150)
  data.frame(t = 1:150, x, z, y = 1 + 0.5 * x - 0.3 * z + as.numeric(arima.sim(list(ar = 0.5), 150)))[sample(150), ]
}))
set.seed(2)
unbalanced <- save_data("unbalanced", local({
  sizes <- c(rep(1, 6), sample(2:8, 34, replace = TRUE))
  firm <- rep(seq_along(sizes), sizes); year <- 2000L + unlist(lapply(sizes, function(k) sort(sample(8, k))))
  level <- rnorm(40)[firm]; x <- level + rnorm(length(firm)); z <- rnorm(length(firm))
  data.frame(firm, year, x, z, y = 2 * level + 0.1 * (year - 2000) + 0.7 * x - 0.4 * z + rnorm(length(firm)))
}))
set.seed(3)
survey <- save_data("survey", local({
  n <- 400; site <- sample(25, n, replace = TRUE); shock <- rnorm(25, sd = 0.4)[site]
  x <- rnorm(n); kind <- sample(c("a", "b", "c"), n, replace = TRUE); w <- runif(n, 0.5, 4); years <- runif(n, 1, 10)
  index <- -0.3 + 0.6 * x + 0.5 * (kind == "b") + shock
  data.frame(site, x, kind, w, years, yes = rbinom(n, 1, plogis(index)),
             claims = rnbinom(n, mu = years * exp(index), size = 2), y = 3 + index + rnorm(n) / sqrt(w))
}))
set.seed(4)
instrumented <- save_data("instrumented", local({
  n <- 300; site <- sample(30, n, replace = TRUE); u <- rnorm(n) + rnorm(30, sd = 0.5)[site]
  z1 <- rnorm(n) + rnorm(30, sd = 0.5)[site]; z2 <- rnorm(n); control <- rnorm(n)
  x <- 0.6 * z1 + 0.4 * z2 + 0.3 * control + 0.5 * u + rnorm(n)
  data.frame(site, z1, z2, control, x, y = 1 + 0.8 * x - 0.5 * control + u * (1 + 0.3 * abs(z1)))
}))
set.seed(5)
panel <- save_data("panel", local({
  d <- expand.grid(year = 2011:2018, unit = 1:30); d$treated <- as.integer(d$unit <= 12)
  d$x <- rnorm(240) + 0.1 * d$treated * (d$year - 2011)
  noise <- as.numeric(replicate(30, arima.sim(list(ar = 0.4), 8)))
  d$y <- rnorm(30)[d$unit] + 0.2 * (d$year - 2011) + 0.5 * d$x + d$treated * pmax(d$year - 2014, 0) * 0.6 + noise
  d
}))
set.seed(6)
movers <- save_data("movers", local({
  # Firms form a chain, each joined to the next by one worker, which is the slowest design for alternating projections.
  d <- expand.grid(year = 1:3, worker = 1:240); d$firm <- (d$worker - 1) %/% 4 + 1
  d$firm <- d$firm + (d$worker %% 4 == 0 & d$year == 3 & d$firm %% 30 != 0); d$industry <- (d$firm - 1) %/% 3
  d$x <- rnorm(720) + d$firm / 20
  d$y <- 0.5 * d$x + rnorm(240)[d$worker] + d$firm / 10 + rnorm(720)
  d
}))
set.seed(7)
trials <- save_data("trials", local({
  size <- sample(0:30, 60, replace = TRUE); x <- rnorm(60); kind <- sample(c("a", "b", "c"), 60, replace = TRUE)
  index <- -0.4 + 0.6 * x + 0.5 * (kind == "b")
  data.frame(size, x, kind, hits = rbinom(60, size, plogis(index)), clumped = rbinom(60, size, plogis(index + rnorm(60))))
}))
set.seed(8)
grouped <- save_data("grouped", local({
  n <- 600; site <- sample(30, n, replace = TRUE); ward <- sample(3, n, replace = TRUE); rater <- sample(12, n, replace = TRUE)
  x <- rnorm(n); kind <- sample(c("a", "b", "c"), n, replace = TRUE); w <- runif(n, 0.5, 3); size <- sample(3:12, n, replace = TRUE)
  index <- (0.6 + rnorm(30, sd = 0.5)[site]) * x + 0.5 * (kind == "b") + rnorm(30, sd = 0.8)[site] +
    rnorm(90, sd = 0.5)[3 * site - 3 + ward] + rnorm(12, sd = 0.5)[rater]
  time <- ceiling(20 * rexp(n, exp(index / 2))); end <- sample(10:50, n, replace = TRUE)
  data.frame(site, ward, rater, x, kind, w, size, y = index + rnorm(n), yes = rbinom(n, 1, plogis(index)),
             hits = rbinom(n, size, plogis(index)), claims = rpois(n, w * exp(index / 2)),
             rating = findInterval(index + rlogis(n), c(-1, 0, 1.5)) + 1L, choice = c("bus", "car", "walk")[max.col(cbind(0, index, -x) - log(rexp(3 * n)))],
             entry = floor(runif(n) * pmin(time, end) / 2), time = pmin(time, end), died = as.integer(time <= end))
}))
cps <- "examples/cps1985.csv"; fatalities <- "examples/fatalities.csv"; hmda <- "examples/hmda.csv"
cars <- "examples/mtcars.csv"

# One case

cases <- list()
none <- setNames(list(), character())
code <- function(call) paste(trimws(deparse(call, width.cutoff = 500)), collapse = " ")

rows <- function(table) {
  table <- unclass(table)
  data.frame(term = rownames(table), estimate = table[, 1], std_error = table[, 2], p_value = table[, 4], row.names = NULL)
}

# `fit` makes the model m, `table` its coefficients and `extra` anything else. .() in them takes the caller's values.
case <- function(name, data, model, fit, table = coeftable(m), extra = none, derive = none, variables = none, tolerance = 2e-6, survey = NULL) {
  calls <- lapply(list(substitute(fit), substitute(table), substitute(extra)),
                  function(call) do.call(bquote, list(call, globalenv())))
  scope <- new.env()
  scope$d <- read.csv(data, stringsAsFactors = TRUE)
  for (column in names(derive)) scope$d[[column]] <- eval(str2lang(derive[[column]]), scope$d)
  scope$m <- eval(calls[[1]], scope)
  method <- paste0("m <- ", code(calls[[1]]), "; ", code(calls[[2]]), if (!missing(extra)) paste0("; ", code(calls[[3]])))
  cases[[length(cases) + 1]] <<- list(
    name = name, method = method, data = data, derive = derive, variables = variables, model = model, tolerance = tolerance, survey = if (is.null(survey)) none else survey,
    n = if (inherits(scope$m, c("coxph", "svyolr", "multinom"))) nrow(scope$d) else nobs(scope$m), coefficients = rows(eval(calls[[2]], scope)), extra = eval(calls[[3]], scope))
}

# The R covariance for a config's `se`: from sandwich for lm and glm, and as fixest's argument. Clusters are CR1.
by_sandwich <- function(se) {
  if (is.list(se)) return(bquote(vcovCL(m, cluster = d[[.(se$cluster)]], type = "HC1")))
  if (se == "classical") quote(vcov(m)) else bquote(vcovHC(m, type = .(se)))
}
by_fixest <- function(se) if (is.list(se)) reformulate(se$cluster) else c(classical = "iid", HC1 = "hetero")[[se]]
label <- function(...) tolower(paste(unlist(lapply(list(...), function(x) if (is.list(x)) c("cluster", x$cluster) else x)), collapse = "-"))
cluster <- function(...) list(cluster = c(...), kind = "CR1")

# Linear models

for (se in c("classical", "HC0", "HC1", "HC2", "HC3"))
  case(label("ols", se), cps, list(formula = "log(wage) ~ education + experience + I(experience^2) + gender", se = se),
       lm(log(wage) ~ education + experience + I(experience^2) + gender, d), coeftest(m, .(by_sandwich(se))),
       list(r_squared = summary(m)$r.squared, adjusted_r_squared = summary(m)$adj.r.squared))

rate <- list(rate = "fatal / pop * 10000")
for (se in list(cluster("state"), cluster("state", "year")))
  case(label("ols", se), fatalities, list(formula = "rate ~ beertax + unemp", se = se), derive = rate,
       feols(rate ~ beertax + unemp, d, vcov = .(by_fixest(se))), extra = list(df = degrees_freedom(m, "t")))

fixed_fit <- function(m) list(df = degrees_freedom(m, "t"), r_squared = r2(m, "r2")[[1]], within_r_squared = r2(m, "wr2")[[1]])
for (absorb in list("state", c("state", "year")))
  for (se in list("classical", "HC1", cluster("state"), cluster("state", "year")))
    case(label("absorb", absorb, se), fatalities, list(formula = "rate ~ beertax + unemp", absorb = I(absorb), se = se),
         feols(.(str2lang(paste("rate ~ beertax + unemp |", paste(absorb, collapse = " + ")))), d, vcov = .(by_fixest(se)), fixef.tol = 1e-10),
         extra = fixed_fit(m), derive = rate)

# Singletons leave the estimates alone but change n and G. The case drops them; `kept` is the other convention.
with_singletons <- function(m) {
  kept <- update(m, fixef.rm = "none")
  list(n = nobs(kept), coefficients = rows(coeftable(kept)))
}
for (se in list("classical", "HC1", cluster("firm")))
  case(label("singletons", se), unbalanced, list(formula = "y ~ x + z", absorb = c("firm", "year"), se = se),
       feols(y ~ x + z | firm + year, d, vcov = .(by_fixest(se)), fixef.rm = "singletons", fixef.tol = 1e-10),
       extra = c(fixed_fit(m), list(kept = with_singletons(m))))

for (lags in list(3, NULL))
  case(label("newey-west", if (is.null(lags)) "default" else lags), series,
       list(formula = "y ~ x + z", se = c(list(newey_west = "t"), lags = lags)), lm(y ~ x + z, d[order(d$t), ]),
       coeftest(m, NeweyWest(m, lag = .(lag <- if (is.null(lags)) floor(4 * 1.5^(2 / 9)) else lags), prewhite = FALSE, adjust = TRUE)),
       list(lags = .(lag)))

# A period with no row adds nothing to the sums, so R's estimator for a whole series needs only rows of zero weight.
case("newey-west-gaps", series, list(formula = "y ~ x + z", filter = "t % 10 < 7", se = list(newey_west = "t", lags = 4)),
     lm(y ~ x + z, d[order(d$t), ], subset = t %% 10 < 7), local({
       scores <- matrix(0, 150, 3); scores[d$t[match(rownames(model.matrix(m)), rownames(d))], ] <- estfun(m)
       meat <- crossprod(scores, toeplitz(pmax(1 - 0:149 / 5, 0)) %*% scores) * nobs(m) / df.residual(m)
       coeftest(m, summary(m)$cov.unscaled %*% meat %*% summary(m)$cov.unscaled)
     }))

# Dummies give the exact degrees of freedom, where one effect nests in another or firms fall into separate sets.
for (absorb in list(c("firm", "industry"), c("worker", "firm"), c("worker", "firm", "industry", "year")))
  case(label("dummies", absorb), movers, list(formula = "y ~ x", absorb = absorb, se = "classical"),
       lm(.(reformulate(c("x", sprintf("factor(%s)", absorb)), "y")), d), coef(summary(m))["x", , drop = FALSE], list(df = df.residual(m)))

# CR2 with Satterthwaite's degrees of freedom, and Hotelling's approximation for a joint test.
corrected <- function(m, by, terms = TRUE) with(coef_test(m, "CR2", cluster = by), `rownames<-`(cbind(beta, SE, tstat, p_Satt), Coef))[terms, , drop = FALSE]
hotelling <- function(m, by, terms) with(Wald_test(m, constrain_zero(terms), "CR2", cluster = by, test = "HTZ"), list(statistic = Fstat, df_denominator = df_denom, p_value = p_val))
cr2 <- function(by) list(cluster = by, kind = "CR2")
case("cr2-ols", survey, list(formula = "y ~ x + kind", se = cr2("site")), lm(y ~ x + kind, d), corrected(m, d$site),
     list(last_test = hotelling(m, d$site, c("kindb", "kindc"))))
case("cr2-weighted", survey, list(formula = "y ~ x + kind", weights = "w", se = cr2("site")),
     lm(y ~ x + kind, d, weights = w), corrected(m, d$site), list(last_test = hotelling(m, d$site, c("kindb", "kindc"))))
case("cr2-absorbed-by-default", fatalities, list(formula = "rate ~ beertax + unemp", absorb = I("year"), se = list(cluster = "state")),
     lm(rate ~ beertax + unemp + factor(year), d), corrected(m, d$state, 2:3), derive = rate)
case("cr2-weighted-absorbed", fatalities, list(formula = "rate ~ beertax + unemp", weights = "pop", absorb = I("year"), se = cr2("state")),
     lm(rate ~ beertax + unemp + factor(year), d, weights = pop), corrected(m, d$state, 2:3), derive = rate)
case("cr2-two-absorbed", fatalities, list(formula = "rate ~ beertax + unemp", absorb = c("state", "year"), se = cr2("state")),
     lm(rate ~ beertax + unemp + factor(year) + state, d), corrected(m, d$state, 2:3), derive = rate)

interval <- function(m, at) {
  mean <- predict(m, at, interval = "confidence"); one <- predict(m, at, interval = "prediction", weights = at$w)
  list(at = at, estimate = mean[1], conf_low = mean[2], conf_high = mean[3], pred_low = one[2], pred_high = one[3])
}
scenario <- list(x = 0.5, kind = "b", w = 2.5)
case("wls-classical", survey, list(formula = "y ~ x + kind", weights = "w", se = "classical", predict = list(scenario)),
     lm(y ~ x + kind, d, weights = w), coeftest(m), list(prediction = interval(m, .(scenario)), r_squared = summary(m)$r.squared))
case("wls-hc1", survey, list(formula = "y ~ x + kind", weights = "w", se = "HC1"),
     lm(y ~ x + kind, d, weights = w), coeftest(m, vcovHC(m, type = "HC1")))

for (term in c("poly(experience, 3)", "poly(experience, 2, raw = TRUE)", "bs(experience, df = 5)", "bs(experience, knots = c(10, 25), degree = 2)",
               "ns(experience, df = 4)", "ns(experience, knots = c(10, 25))"))
  case(label("basis", gsub("\\W+", "-", gsub("experience|\\)", "", term))), cps, list(formula = paste("wage ~ education +", term), se = "classical"),
       lm(.(str2lang(paste("wage ~ education +", term))), d), coeftest(m))

case("offset", cps, list(formula = "wage ~ education + offset(age / 10) + I(experience - mean(experience))", se = "classical"),
     lm(wage ~ education + offset(age / 10) + I(experience - mean(experience)), d), coeftest(m))
case("poisson-offset", survey, list(formula = "claims ~ x + offset(log(years))", family = "poisson", se = "classical"),
     glm(claims ~ x + offset(log(years)), poisson, d, control = tight), coeftest(m))

# No car has 8 cylinders and 4 gears.
case("empty-cell", cars, list(formula = "mpg ~ cyl * gear", se = "classical"),
     variables = list(cyl = list(type = "categorical"), gear = list(type = "categorical")),
     lm(mpg ~ cyl * gear, transform(d, cyl = factor(cyl), gear = factor(gear))), coef(summary(m)),
     list(not_estimable = I(names(which(is.na(coef(m))))), df = df.residual(m)))

# Two-stage least squares. Sargan's test assumes equal variances whatever `se` is.

instrument_tests <- function(m, d, instruments, vcov) {
  first <- wald(feols(reformulate(c("control", instruments), "x"), d, vcov = vcov), "^z", print = FALSE)
  tests <- list(first_stage_f = first$stat, df = degrees_freedom(m, "t"))
  if (length(instruments) == 1) return(tests)
  sargan <- nobs(m) * summary(lm(resid(m) ~ control + z1 + z2, d))$r.squared
  c(tests, list(sargan = list(statistic = sargan, df = 1, p_value = pchisq(sargan, 1, lower.tail = FALSE))))
}
for (instruments in list("z1", c("z1", "z2")))
  for (se in list("classical", "HC1", cluster("site")))
    case(label("2sls", c("just", "over")[length(instruments)], se), instrumented,
         list(formula = "y ~ x + control", instruments = list(x = I(instruments)), se = se),
         feols(.(str2lang(paste("y ~ control | x ~", paste(instruments, collapse = " + ")))), d, vcov = .(by_fixest(se))),
         `rownames<-`(coeftable(m), c("(Intercept)", "x", "control")), instrument_tests(m, d, .(instruments), .(by_fixest(se))))

# Binary outcomes and counts: z throughout. Average changes are in probability, from x to x + step.

changes <- function(comparisons) {
  with(comparisons, data.frame(variable = term, contrast, estimate, std_error = std.error, conf_low = conf.low, conf_high = conf.high))
}
options(marginaleffects_safe = FALSE)
for (family in c("logit", "probit")) {
  for (se in c("classical", "HC1", "HC3"))
    case(label(family, se), hmda, list(formula = "deny ~ pirat + lvrat + afam", family = family, se = se),
         variables = list(pirat = list(step = 0.1), lvrat = list(step = 0.1)),
         glm(deny ~ pirat + lvrat + afam, binomial(.(family)), d, control = tight), coeftest(m, .(by_sandwich(se))),
         list(log_likelihood = c(logLik(m)), avg_comparisons = changes(avg_comparisons(
           m, variables = list(pirat = 0.1, lvrat = 0.1, afam = "reference"), vcov = .(by_sandwich(se)), numderiv = "richardson"))))
  se <- cluster("site")
  case(label(family, se), survey, list(formula = "yes ~ x + kind", family = family, se = se),
       glm(yes ~ x + kind, binomial(.(family)), d, control = tight), coeftest(m, .(by_sandwich(se))),
       list(avg_comparisons = changes(avg_comparisons(m, vcov = .(by_sandwich(se)), numderiv = "richardson"))))
}
case("logit-weighted-hc1", survey, list(formula = "yes ~ x + kind", family = "logit", weights = "w", se = "HC1"),
     glm(yes ~ x + kind, quasibinomial, d, weights = w, control = tight), coeftest(m, vcovHC(m, type = "HC1")),
     list(avg_comparisons = changes(avg_comparisons(m, newdata = d, wts = "w", vcov = vcovHC(m, type = "HC1"), numderiv = "richardson"))))

for (se in list("classical", "HC1", cluster("site")))
  case(label("poisson-exposure", se), survey, list(formula = "claims ~ x + kind", family = "poisson", exposure = "years", se = se),
       glm(claims ~ x + kind + offset(log(years)), poisson, d, control = tight), coeftest(m, .(by_sandwich(se))),
       list(log_likelihood = c(logLik(m))))

case("poisson-absorb-cluster-state", fatalities,
     list(formula = "fatal ~ beertax + unemp", family = "poisson", exposure = "pop", absorb = c("state", "year"), se = cluster("state")),
     fepois(fatal ~ beertax + unemp | state + year, d, offset = ~log(pop), vcov = ~state, glm.tol = 1e-12, fixef.tol = 1e-10))

for (se in c("classical", "HC1"))
  case(label("gamma", se), cps, list(formula = "wage ~ education + gender", family = "gamma", se = se),
       glm(wage ~ education + gender, Gamma("log"), d, control = tight), coeftest(m, .(by_sandwich(se))),
       list(dispersion = summary(m)$dispersion))

# Averages count every trial. Rows with more spread than trials have get HC3 by default.
for (family in c("logit", "probit"))
  case(label(family, "trials"), trials, list(formula = "cbind(hits, size - hits) ~ x + kind", family = family),
       glm(cbind(hits, size - hits) ~ x + kind, binomial(.(family)), d <- d[d$size > 0, ], control = tight), coeftest(m),
       list(avg_comparisons = changes(avg_comparisons(m, newdata = d, wts = "size", numderiv = "richardson"))))
case("logit-share", trials, list(formula = "I(hits / size) ~ x + kind", family = "logit", weights = "size"),
     glm(hits / size ~ x + kind, binomial, d[d$size > 0, ], weights = size, control = tight), coeftest(m))
case("logit-trials-overdispersed", trials, list(formula = "cbind(clumped, size - clumped) ~ x + kind", family = "logit"),
     glm(cbind(clumped, size - clumped) ~ x + kind, binomial, d[d$size > 0, ], control = tight), coeftest(m, vcovHC(m, type = "HC3")))

theta <- function(m) list(theta = m$theta, theta_std_error = m$SE.theta, log_likelihood = c(logLik(m)))
nb_control <- glm.control(epsilon = 1e-12, maxit = 200)
case("negative-binomial", survey, list(formula = "claims ~ x + kind", family = "negative_binomial", se = "classical"),
     MASS::glm.nb(claims ~ x + kind, d, control = nb_control), coeftest(m), theta(m))
case("negative-binomial-exposure", survey, list(formula = "claims ~ x + kind", family = "negative_binomial", exposure = "years", se = "classical"),
     MASS::glm.nb(claims ~ x + kind + offset(log(years)), d, control = nb_control), coeftest(m), theta(m))

# Difference-in-differences over many periods. The pre-trend F has G - 1 denominator degrees of freedom.

event_study <- function(m, before) {
  test <- wald(m, before, print = FALSE); df2 <- degrees_freedom(m, "t")
  study <- rows(coeftable(m, keep = "^year::"))
  list(event_study = cbind(time = as.integer(gsub("\\D", "", study$term)), study), reference_time = 2014,
       pre_trend = list(f = test$stat, df1 = test$df1, df2 = df2, p_value = pf(test$stat, test$df1, df2, lower.tail = FALSE)))
}
for (control in c("1", "x")) {
  with_control <- function(term) str2lang(paste("y ~", term, if (control == "x") "+ x", "| unit + year"))
  case(label("did", if (control == "x") "control" else "plain"), panel,
       list(formula = paste("y ~", control), did = list(group = "treated", unit = "unit", time = "year", start = 2015), se = cluster("unit")),
       feols(.(with_control("did")), transform(d, did = treated * (year >= 2015)), vcov = ~unit),
       extra = event_study(feols(.(with_control("i(year, treated, ref = 2014)")), d, vcov = ~unit), "year::201[123]"))
}

# Mixed models. glmmTMB takes the Laplace approximation to more digits than glmer does.

spreads <- function(v) unname(unlist(lapply(v, attr, "stddev")))
for (random in c("(1 | site)", "(x | site)", "(x || site)", "(1 | site/ward)", "(1 | site) + (1 | rater)", "(x | site) + (1 | rater)"))
  for (weights in c(list(NULL), if (random == "(x | site)") "w")) {
    formula <- paste("y ~ x + kind +", random)
    case(label("mixed", random, weights), grouped, c(list(formula = formula), if (length(weights)) list(weights = "w", se = "classical")),
         lmer(.(str2lang(formula)), d, weights = .(if (length(weights)) quote(w)), control = lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10))),
         coef(summary(m))[, -3], list(spreads = c(spreads(VarCorr(m)), sigma(m)), dfs = unname(coef(summary(m))[, 3])), tolerance = 1e-4)
  }
for (formula in c("yes ~ x + kind + (1 | site)", "yes ~ x + (x | site) + (1 | rater)", "cbind(hits, size - hits) ~ x + (1 | site/ward)",
                  "claims ~ x + kind + offset(log(w)) + (x || site)")) {
  counted <- startsWith(formula, "claims")
  case(label("mixed", formula), grouped, list(formula = formula, family = if (counted) "poisson" else "logit"),
       glmmTMB::glmmTMB(.(str2lang(formula)), d, family = .(if (counted) "poisson" else "binomial")),
       coef(summary(m))$cond, list(spreads = I(spreads(glmmTMB::VarCorr(m)$cond))), tolerance = 1e-3)
}

# Categories

for (link in c("logit", "probit"))
  case(label("ordered", link), grouped, list(formula = "rating ~ x + kind", family = paste0("ordered_", link)),
       ordinal::clm(factor(rating) ~ x + kind, data = d, link = .(link), control = list(gradTol = 1e-10)), coef(summary(m))[-(1:3), ],
       list(log_likelihood = m$logLik, thresholds = rows(coef(summary(m))[1:3, ])))
for (weights in list(NULL, "w"))
  case(label("ordered", "clustered", weights), grouped, c(list(formula = "rating ~ x + kind", family = "ordered_logit", se = cluster("site")), weights = weights),
       survey::svyolr(factor(rating) ~ x + kind, survey::svydesign(~site, weights = .(if (length(weights)) ~w else ~1), data = d), control = list(reltol = 1e-15)),
       coeftest(list(coefficients = coef(m)[1:3]), vcov(m)[1:3, 1:3] * 599 / 594, df = Inf), tolerance = 1e-4)
case("multinomial", grouped, list(formula = "choice ~ x + kind", family = "multinomial"),
     nnet::multinom(choice ~ x + kind, d, reltol = 1e-15, trace = FALSE),
     coeftest(list(coefficients = setNames(c(t(coef(m))), rownames(vcov(m)))), vcov(m), df = Inf), tolerance = 1e-5)

# Times to an event

drift <- function(m) unname(cox.zph(m)$table[, "chisq"])
for (formula in c("Surv(time, died) ~ x + kind", "Surv(time, died) ~ x + kind + strata(ward)", "Surv(entry, time, died) ~ x * kind"))
  case(label("cox", formula), grouped, list(formula = formula, family = "cox"), coxph(.(str2lang(formula)), d, eps = 1e-11),
       coeftest(m, df = Inf), list(log_likelihood = m$loglik[2], drift = drift(m)))
for (formula in c("Surv(time, died) ~ x + kind", "Surv(entry, time, died) ~ x + strata(ward)")) {
  case(label("cox", "weights", formula), grouped, list(formula = formula, family = "cox", weights = "w"),
       coxph(.(str2lang(formula)), d, weights = w, robust = TRUE, id = seq_along(w), eps = 1e-11), coeftest(m, df = Inf))
  case(label("cox", "clusters", formula), grouped, list(formula = formula, family = "cox", se = cluster("site")),
       coxph(.(str2lang(formula)), d, cluster = site, eps = 1e-11), coeftest(m, df = Inf))
}
case("cox-survival", grouped, list(formula = "Surv(time, died) ~ x + kind", family = "cox", predict = list(list(x = 1, kind = "b"))),
     coxph(Surv(time, died) ~ x + kind, d, eps = 1e-11), coeftest(m, df = Inf), variables = list(time = list(at = I(15))),
     list(survival = with(summary(survfit(m, data.frame(x = 1, kind = "b"), conf.type = "log-log"), times = 15),
                          list(estimate = c(surv), conf_low = c(lower), conf_high = c(upper)))))

# Surveys. Intervals have the design's degrees of freedom, where svyglm's own also subtract the coefficients.

library(survey)
plan <- list(weights = "w", strata = "stratum", clusters = "site"); strata <- list(stratum = "floor((site - 1) / 3)", all = "12 + 0 * site")
designed <- quote(svydesign(~site, strata = ~stratum, weights = ~w, data = d))
by_design <- function(m) coeftest(list(coefficients = coef(m)), vcov(m), df = degf(m$survey.design))
case("survey-linear", grouped, list(formula = "y ~ x + kind"), svyglm(y ~ x + kind, .(designed)), by_design(m), derive = strata, survey = plan)
case("survey-finite", grouped, list(formula = "y ~ x"), svyglm(y ~ x, svydesign(~site, strata = ~stratum, weights = ~w, fpc = ~all, data = d)),
     by_design(m), derive = strata, survey = c(plan, population = "all"))
case("survey-part", grouped, list(formula = "yes ~ x", family = "logit", filter = "rater == 1 | site > 20"),
     svyglm(yes ~ x, subset(.(designed), rater == 1 | site > 20), family = quasibinomial, control = tight), by_design(m), derive = strata, survey = plan)
case("survey-cox", grouped, list(formula = "Surv(time, died) ~ x", family = "cox"), svycoxph(Surv(time, died) ~ x, .(designed)),
     by_design(m), derive = strata, survey = plan)
for (rule in c("center", "certain")) {
  options(survey.lonely.psu = c(center = "adjust", certain = "certainty")[[rule]])
  case(label("survey", rule), grouped, list(formula = "y ~ x"), svyglm(y ~ x, .(designed)), by_design(m),
       derive = list(stratum = "floor((site + 1) / 3)"), survey = c(plan, lone_cluster = rule))
}

# Staggered adoption

for (family in c("ols", "poisson"))
  case(label("staggered", family), "examples/castle.csv",
       list(formula = "homicide ~ unemployrt", family = family, weights = "popwt", did = list(unit = "sid", time = "year", start = "start"), se = cluster("sid")),
       .(if (family == "ols") quote(feols) else quote(fepois))(homicide ~ unemployrt + sunab(cohort, year) | sid + year,
         transform(d, cohort = ifelse(is.na(start), 9999, start)), weights = ~popwt, vcov = ~sid),
       `rownames<-`(coeftable(summary(m, agg = "att")), c("unemployrt", "did")), tolerance = 1e-4,
       extra = if (family == "ols") list(event_study = cbind(time = c(-10:-2, 0:4), rows(coeftable(m))[-1, -1])) else none)

packages <- c("lme4", "lmerTest", "glmmTMB", "ordinal", "survey", "nnet", "survival", "fixest", "sandwich", "clubSandwich", "lmtest", "MASS", "marginaleffects", "jsonlite")
versions <- c(list(R = as.character(getRversion())), sapply(packages, function(name) as.character(packageVersion(name)), simplify = FALSE))
jsonlite::write_json(list(versions = versions, cases = cases), "tests/reference/values.json", auto_unbox = TRUE, digits = I(15), pretty = TRUE)

# The works that a methods section may cite. A sentence names one by its key, as in {white}.

aiken:
  cited: Aiken & West, 1991
  entry: "Aiken, L. S., & West, S. G. (1991). Multiple regression: Testing and interpreting interactions. Sage."
austin:
  cited: Austin, 2009
  entry: "Austin, P. C. (2009). Balance diagnostics for comparing the distribution of baseline covariates between treatment groups in propensity-score matched samples. Statistics in Medicine, 28, 3083–3107."
bell:
  cited: Bell & McCaffrey, 2002
  entry: "Bell, R. M., & McCaffrey, D. F. (2002). Bias reduction in standard errors for linear regression with multi-stage samples. Survey Methodology, 28, 169–181."
benjamini:
  cited: Benjamini & Hochberg, 1995
  entry: "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false discovery rate: A practical and powerful approach to multiple testing. Journal of the Royal Statistical Society, Series B, 57, 289–300."
cameron:
  cited: Cameron et al., 2011
  entry: "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust inference with multiway clustering. Journal of Business & Economic Statistics, 29, 238–249."
cinelli:
  cited: Cinelli & Hazlett, 2020
  entry: "Cinelli, C., & Hazlett, C. (2020). Making sense of sensitivity: Extending omitted variable bias. Journal of the Royal Statistical Society, Series B, 82, 39–67."
duan:
  cited: Duan, 1983
  entry: "Duan, N. (1983). Smearing estimate: A nonparametric retransformation method. Journal of the American Statistical Association, 78, 605–610."
fieller:
  cited: Fieller, 1954
  entry: "Fieller, E. C. (1954). Some problems in interval estimation. Journal of the Royal Statistical Society, Series B, 16, 175–185."
gelbach:
  cited: Gelbach, 2016
  entry: "Gelbach, J. B. (2016). When do covariates matter? And which ones, and how much? Journal of Labor Economics, 34, 509–543."
hansen:
  cited: Hansen, 1982
  entry: "Hansen, L. P. (1982). Large sample properties of generalized method of moments estimators. Econometrica, 50, 1029–1054."
holm:
  cited: Holm, 1979
  entry: "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6, 65–70."
liang:
  cited: Liang & Zeger, 1986
  entry: "Liang, K.-Y., & Zeger, S. L. (1986). Longitudinal data analysis using generalized linear models. Biometrika, 73, 13–22."
mackinnon:
  cited: MacKinnon & White, 1985
  entry: "MacKinnon, J. G., & White, H. (1985). Some heteroskedasticity-consistent covariance matrix estimators with improved finite sample properties. Journal of Econometrics, 29, 305–325."
newey:
  cited: Newey & West, 1987
  entry: "Newey, W. K., & West, K. D. (1987). A simple, positive semi-definite, heteroskedasticity and autocorrelation consistent covariance matrix. Econometrica, 55, 703–708."
pustejovsky:
  cited: Pustejovsky & Tipton, 2018
  entry: "Pustejovsky, J. E., & Tipton, E. (2018). Small-sample methods for cluster-robust variance estimation and hypothesis testing in fixed effects models. Journal of Business & Economic Statistics, 36, 672–683."
staiger:
  cited: Staiger & Stock, 1997
  entry: "Staiger, D., & Stock, J. H. (1997). Instrumental variables regression with weak instruments. Econometrica, 65, 557–586."
vanderweele:
  cited: VanderWeele & Ding, 2017
  entry: "VanderWeele, T. J., & Ding, P. (2017). Sensitivity analysis in observational research: Introducing the E-value. Annals of Internal Medicine, 167, 268–274."
welch:
  cited: Welch, 1951
  entry: "Welch, B. L. (1951). On the comparison of several mean values: An alternative approach. Biometrika, 38, 330–336."
zou:
  cited: Zou, 2004
  entry: "Zou, G. (2004). A modified Poisson regression approach to prospective studies with binary data. American Journal of Epidemiology, 159, 702–706."
bates:
  cited: Bates et al., 2015
  entry: "Bates, D., Mächler, M., Bolker, B., & Walker, S. (2015). Fitting linear mixed-effects models using lme4. Journal of Statistical Software, 67(1), 1–48."
kuznetsova:
  cited: Kuznetsova et al., 2017
  entry: "Kuznetsova, A., Brockhoff, P. B., & Christensen, R. H. B. (2017). lmerTest package: Tests in linear mixed effects models. Journal of Statistical Software, 82(13), 1–26."
mccullagh:
  cited: McCullagh, 1980
  entry: "McCullagh, P. (1980). Regression models for ordinal data. Journal of the Royal Statistical Society, Series B, 42, 109–142."
efron:
  cited: Efron, 1977
  entry: "Efron, B. (1977). The efficiency of Cox's likelihood function for censored data. Journal of the American Statistical Association, 72, 557–565."
grambsch:
  cited: Grambsch & Therneau, 1994
  entry: "Grambsch, P. M., & Therneau, T. M. (1994). Proportional hazards tests and diagnostics based on weighted residuals. Biometrika, 81, 515–526."
binder:
  cited: Binder, 1983
  entry: "Binder, D. A. (1983). On the variances of asymptotically normal estimators from complex surveys. International Statistical Review, 51, 279–292."
van_buuren:
  cited: van Buuren & Groothuis-Oudshoorn, 2011
  entry: "van Buuren, S., & Groothuis-Oudshoorn, K. (2011). mice: Multivariate imputation by chained equations in R. Journal of Statistical Software, 45(3), 1–67."
barnard:
  cited: Barnard & Rubin, 1999
  entry: "Barnard, J., & Rubin, D. B. (1999). Small-sample degrees of freedom with multiple imputation. Biometrika, 86, 948–955."
sun:
  cited: Sun & Abraham, 2021
  entry: "Sun, L., & Abraham, S. (2021). Estimating dynamic treatment effects in event studies with heterogeneous treatment effects. Journal of Econometrics, 225, 175–199."
anderson:
  cited: Anderson & Rubin, 1949
  entry: "Anderson, T. W., & Rubin, H. (1949). Estimation of the parameters of a single equation in a complete system of stochastic equations. Annals of Mathematical Statistics, 20, 46–63."
sanderson:
  cited: Sanderson & Windmeijer, 2016
  entry: "Sanderson, E., & Windmeijer, F. (2016). A weak instrument F-test in linear IV models with multiple endogenous variables. Journal of Econometrics, 190, 212–221."

"""Ways to do the projects that no master has, so no draw was chosen to suit them."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from pygam import LinearGAM, LogisticGAM, f, l, s
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression, RidgeCV
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer, StandardScaler


def numbers(table):
    known = table.drop(columns=["Default", "Salary", "logwage"], errors="ignore")
    return pd.get_dummies(known, drop_first=True).astype(float)


def learner(model, columns, response):
    """As every learner here, a function from training rows and new rows to predictions."""

    def predict(train, new):
        fit = model.fit(columns(train).to_numpy(), response(train))
        at = columns(new).to_numpy()
        return fit.predict_proba(at)[:, 1] if hasattr(fit, "predict_proba") else fit.predict(at)

    return predict


def held_out(predict, train, folds=5):
    found = np.empty(len(train))
    for fitted, left_out in KFold(folds, shuffle=True, random_state=1).split(train):
        found[left_out] = predict(train.iloc[fitted], train.iloc[left_out])
    return found


def on_own_rows(predict, train, folds=None):
    return np.asarray(predict(train, train))


def scaled(*steps):
    return make_pipeline(StandardScaler(), *steps)


# Project 1


def with_use(table):
    return numbers(table).assign(used=table["Balance"] / table["Limit"])


def classifier(model, columns=with_use):
    return learner(model, columns, lambda train: train["Default"])


def logistic_gam(train, new):
    def columns(table):
        return with_use(table)[["used", "Age", "Income", "Cards", "Student_Yes"]].to_numpy()

    terms = s(0, n_splines=8) + s(1, n_splines=8) + s(2, n_splines=8) + l(3) + l(4)
    return LogisticGAM(terms).fit(columns(train), train["Default"]).predict_proba(columns(new))


def logit_formula(train, new):
    formula = "Default ~ I(Balance / Limit) + Age + I(Age**2) + Income + Cards + Student + Married"
    return smf.logit(formula, train).fit(disp=0).predict(new)


def binned(table):
    cuts = {"Age": np.arange(20, 90, 6), "used": [-1, 0.3, 0.45, 0.6, 0.7, 0.8, 2]}
    table = with_use(table)
    return numbers(table.assign(**{name: pd.cut(table[name], at) for name, at in cuts.items()}))


CLASSIFIERS = {
    "statsmodels logit": logit_formula,
    "logistic GAM": logistic_gam,
    "lasso on all products": classifier(
        scaled(
            PolynomialFeatures(2),
            LogisticRegression(C=0.1, l1_ratio=1, solver="liblinear", random_state=0),
        )
    ),
    "step functions": classifier(scaled(LogisticRegression(max_iter=500)), binned),
    "boosted stumps": classifier(
        HistGradientBoostingClassifier(max_depth=1, learning_rate=0.3, max_iter=120)
    ),
}
FOREST = classifier(RandomForestClassifier(30, min_samples_leaf=3, random_state=0))


def risk(predict, estimate=held_out):
    return lambda train, new: (
        predict(train, new),
        log_loss(train["Default"], estimate(predict, train)),
    )


def decision(predict, estimate=held_out):
    def decide(train, new, default_cost, refusal_cost):
        y, threshold = train["Default"], refusal_cost / (refusal_cost + default_cost)
        refused = estimate(predict, train) > threshold
        costs = np.where(refused, (1 - y) * refusal_cost, y * default_cost)
        return predict(train, new) > threshold, costs.mean()

    return decide


# Project 2


def with_logs(table):
    """The career totals are replaced, where the master adds to them."""
    table = numbers(table)
    return table.assign(**np.log1p(table.filter(regex="^C")))


def log_salary(train):
    return np.log(train["Salary"].to_numpy())


class ForwardByBic(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        n, left, residual, self.chosen_ = len(y), X - X.mean(axis=0), y - y.mean(), []
        while True:
            gains = (residual @ left) ** 2 / ((left**2).sum(axis=0) + 1e-6)
            if -n * np.log1p(-gains.max() / (residual @ residual)) < np.log(n):
                break
            self.chosen_.append(gains.argmax())
            unit = left[:, gains.argmax()] / np.linalg.norm(left[:, gains.argmax()])
            left, residual = left - np.outer(unit, unit @ left), residual - unit * (unit @ residual)
        self.fit_ = LinearRegression().fit(X[:, self.chosen_], y)
        return self

    def predict(self, X):
        return self.fit_.predict(X[:, self.chosen_])


def tuned(model, setting, values):
    return GridSearchCV(model, {setting: values}, scoring="neg_mean_squared_error")


SHRINKERS = {
    name: learner(model, with_logs, log_salary)
    for name, model in {
        "forward selection": ForwardByBic(),
        "ridge": scaled(RidgeCV(np.logspace(-1, 4, 30))),
        "lasso": scaled(LassoCV(alphas=np.logspace(-2.3, -0.7, 10), tol=1e-3)),
        "PCR": tuned(scaled(PCA(), LinearRegression()), "pca__n_components", [6, 10, 20]),
        "PLS": tuned(PLSRegression(), "n_components", [2, 4, 6]),
    }.items()
}
LEAST_SQUARES = learner(LinearRegression(), with_logs, log_salary)


def salary(predict, estimate=held_out):
    return lambda train, new: (
        np.exp(predict(train, new)),
        np.mean((log_salary(train) - estimate(predict, train)) ** 2),
    )


def salary_range(predict, estimate=held_out):
    def ends(train, new):
        centre = predict(train, new)
        margin = 1.645 * np.std(log_salary(train) - estimate(predict, train))
        return np.exp(centre - margin), np.exp(centre + margin)

    return ends


# Project 3

SPLINE = "bs(age, df=5, lower_bound=20, upper_bound=70)"
OTHERS = "C(year) + education + jobclass + health + married"


def spline_chosen_by_bic(train):
    formulas = [f"logwage ~ {SPLINE} * {by} + {OTHERS}" for by in OTHERS.split(" + ")[1:4]]
    return min((smf.ols(formula, train).fit() for formula in formulas), key=lambda fit: fit.bic)


def polynomial_with_every_interaction(train):
    powers = " + ".join(f"I((age / 25 - 2)**{power})" for power in range(2, 5))
    return smf.ols(
        f"logwage ~ {powers} + {OTHERS} + age * (education + jobclass + health + married)", train
    ).fit()


def codes(table):
    factors = [table[name].cat.codes for name in ("education", "jobclass", "health", "married")]
    return np.column_stack([table["age"], table["year"], *factors])


def varying_gam(train):
    terms = s(0, n_splines=10) + s(1, n_splines=5) + f(2) + l(5)
    for by in (2, 3, 4):
        terms += s(0, by=by, n_splines=8)
    return LinearGAM(terms).fit(codes(train), train["logwage"])


def regressor(model):
    return learner(model, lambda table: pd.DataFrame(codes(table)), lambda t: t["logwage"])


SPLINES_BY_ALL = make_pipeline(
    make_column_transformer((SplineTransformer(n_knots=4), [0]), remainder=StandardScaler()),
    PolynomialFeatures(2, interaction_only=True),
    RidgeCV(np.logspace(-2, 1, 4)),
)
SMOOTHERS = {
    "splines chosen by BIC": lambda train, new: spline_chosen_by_bic(train).predict(new),
    "polynomial": lambda train, new: polynomial_with_every_interaction(train).predict(new),
    "pyGAM": lambda train, new: varying_gam(train).predict(codes(new)),
    "ridge on all products": regressor(SPLINES_BY_ALL),
    "boosted trees": regressor(HistGradientBoostingRegressor(max_depth=2, max_iter=200)),
}
DEEP_FOREST = regressor(RandomForestRegressor(20, random_state=0))


def pay(predict, estimate=held_out):
    return lambda train, new: (
        predict(train, new),
        np.mean((train["logwage"] - estimate(predict, train)) ** 2),
    )


def band(fit, **options):
    return lambda train, new: tuple(fit(train).get_prediction(new).conf_int(alpha=0.1, **options).T)


def gam_band(train, new):
    return tuple(varying_gam(train).confidence_intervals(codes(new), width=0.9).T)


def bootstrap_band(train, new):
    predict = SMOOTHERS["ridge on all products"]
    refits = [predict(train.sample(frac=1, replace=True, random_state=n), new) for n in range(30)]
    centre, margin = predict(train, new), 1.645 * np.std(refits, axis=0, ddof=1)
    return centre - margin, centre + margin


def each(asked, learners):
    return {name: asked(predict) for name, predict in learners.items()}


# By question.
SOUND = {
    "risk": each(risk, CLASSIFIERS),
    "decision": each(decision, CLASSIFIERS),
    "salary": each(salary, SHRINKERS),
    "range": each(salary_range, SHRINKERS),
    "pay": each(pay, SMOOTHERS),
    "band": {
        "splines chosen by BIC": band(spline_chosen_by_bic),
        "pyGAM": gam_band,
        "bootstrap": bootstrap_band,
    },
}
FLATTERED_BY_TRAINING_ERROR = {
    "risk": risk(FOREST, on_own_rows),
    "decision": decision(FOREST, on_own_rows),
    "salary": salary(LEAST_SQUARES, on_own_rows),
    "range": salary_range(LEAST_SQUARES, on_own_rows),
    "pay": pay(DEEP_FOREST, on_own_rows),
}

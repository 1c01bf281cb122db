"""Small changes that undo common slips. Each has a cause, and a rank: the lowest goes first."""

import ast
import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, permutations
from typing import Any

from ..messages import code
from ..question import Guide
from .attempt import callee, loads

LONGEST_QUOTE = 60
MIXED_UP = """
    mean sum, mean median, std var, min max, argmin argmax, idxmin idxmax, argmin idxmin, argmax
    idxmax, min argmin idxmin, max argmax idxmax, max maximum, min minimum, maximum minimum, log
    log10 log2, log exp, fit_transform transform, loc iloc, cut qcut, transform inverse_transform,
    nlargest nsmallest, head tail, ceil floor round, ones zeros, ones_like zeros_like, cumsum
    cumprod, any all, percentile quantile, cdf sf, ppf isf, cdf pdf, predict decision_function
    predict_proba, cov corr, explained_variance_ explained_variance_ratio_ singular_values_, index
    columns values, sort argsort, outer dot, size count, diag trace, append extend, linspace
    logspace, bse params, tvalues pvalues, ssr ess, aic bic, llf llnull, rsquared rsquared_adj,
    df_model df_resid, resid fittedvalues, coef_ intercept_, scale_ var_ mean_, norm t, plot
    semilogx, vstack column_stack
"""
OTHER_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add],
    ast.Div: [ast.Mult, ast.Sub],
    ast.MatMult: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt],
    ast.Eq: [ast.NotEq],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
USUAL_SETTINGS = {
    "std var cov": ["ddof=0", "ddof=1"],
    "mean sum std var min max norm argmin argmax cumsum median softmax roll diff": [
        "axis=0",
        "axis=1",
    ],
    "sort_values sorted sort": ["ascending=False", "reverse=True"],
    "cross_val_score cross_validate GridSearchCV RidgeCV": ["scoring='neg_mean_squared_error'"],
    "cut digitize": ["right=False", "right=True", "include_lowest=True"],
    "searchsorted": ["side='right'"],
    "get_dummies": ["drop_first=True"],
    "lowess": ["it=0", "return_sorted=False"],
    "array zeros_like full": ["dtype=float"],
}
DISTRIBUTIONS = "pdf logpdf cdf sf ppf laplace norm"  # the argument after the value is a location
WITH_INTERCEPT = "_np.column_stack([_np.ones(len(_)), _])"
# What may have been left undone to a value `_`, with its cause and rank.
FORGOTTEN = [
    ("_ * 1.0", "whole-numbers", 3),
    ("_ + 1", "one-short", 4),
    ("_ - 1", "one-over", 4),
    ("-_", "sign", 4),
    ("_ ** 0.5", "root", 4),
    ("_ ** 2", "square", 4),
    ("_ * 2", "factor", 5),
    ("_ / 2", "factor", 5),
    ("abs(_)", "absolute", 5),
    ("_.T", "transposed", 5),
    ("1 - _", "complement", 5),
    ("_ - _.mean(axis=0)", "centring", 5),
    ("_[::-1]", "reversed", 6),
    ("_.copy()", "copy", 6),
    ("(_ - _.mean(axis=0)) / _np.std(_, axis=0)", "scaling", 6),
    ("_np.exp(_)", "scale", 6),
    ("_np.log(_)", "scale", 6),
    ("1 / (1 + _np.exp(-_))", "scale", 6),
    ("1 / _", "inverse", 7),
    ("_np.linalg.inv(_)", "inverse", 6),
    ("_np.sum(_)", "total", 6),
    ("_np.mean(_)", "total", 6),
    (WITH_INTERCEPT, "intercept", 6),
    ("_[1:]", "part", 7),
    ("_[:-1]", "part", 7),
    ("_[0]", "part", 7),
    ("_.iloc[0]", "part", 7),
    ("_[:, 1]", "part", 6),
    ("_np.diag(_)", "diagonal", 7),
    ("_np.cumsum(_)", "running-total", 7),
    ("_.coef_", "part", 6),
    ("_np.asarray(_)", "labels-align", 6),
]
ADDED_STEPS = {cause for _, cause, _ in FORGOTTEN}
# These keep or flip an order, so they can mend a choice of names without being its fault.
MONOTONE = {"sign", "root", "square", "factor", "scale", "inverse", "complement", "total"}


@dataclass
class Slip:
    """Replace a node with `mended`, and the answer may come right."""

    mended: ast.AST | list[ast.stmt]
    cause: str
    rank: int
    details: tuple[str, ...] = ()


def quote(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    if any(isinstance(part, ast.Slice) for part in getattr(node, "elts", [])):
        text = f"[{text[1:-1]}]"
    return code(text if len(text) <= LONGEST_QUOTE else f"{text[: LONGEST_QUOTE - 1]}…")


def _with(node: ast.AST, **changes: object) -> ast.AST:
    return type(node)(**{**dict(ast.iter_fields(node)), **changes})


@dataclass
class _Fill(ast.NodeTransformer):
    parts: dict[str, ast.AST]

    def visit_Name(self, name: ast.Name) -> ast.AST:
        return self.parts.get(name.id, name)


def _expression(text: str, **parts: ast.AST) -> Any:
    return _Fill(parts).visit(ast.parse(text, mode="eval").body)


@dataclass
class Slips:
    guide: Guide
    variables: list[str]  # the given values, then the student's own
    numbers: list[str]  # those among them that hold one number, and expressions for sizes
    outside: set[str]
    strings: set[str]
    arrays: list[str]  # the variables that hold several numbers
    fits: list[str]  # those that hold a model or a transformer
    converters: list[str]  # functions of one value that the code applies somewhere
    read: set[str]
    starts: list[ast.Assign]  # of an empty list or a total

    def at(self, node: ast.AST, parent: ast.AST) -> Iterator[Slip]:
        is_called = getattr(parent, "func", None) is node
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        match node:
            case ast.Name() | ast.Attribute() if not is_stored:
                yield from self._other_name(node, is_called)
            case ast.Name(name) if name not in self.read and isinstance(parent, ast.Assign):
                for meant in difflib.get_close_matches(name, sorted(self.read), cutoff=0.5):
                    yield Slip(ast.Name(meant), "misspelt", 0)
            case ast.Constant():
                yield from self._constant(node)
            case ast.Call():
                yield from self._call(node)
            case ast.BinOp():
                yield from self._operator(node)
                yield from self._brackets(node)
            case ast.AugAssign() | ast.BoolOp():
                yield from self._operator(node)
            case ast.Compare(ops=[operator]):
                for other in OTHER_OPERATORS.get(type(operator), []):
                    yield Slip(_with(node, ops=[other()]), "comparison", 2)
            case ast.UnaryOp():
                yield Slip(node.operand, "sign", 2)
            case ast.Tuple([_, _, _, *_] as parts) if is_stored:
                for order in islice(permutations(parts), 1, 24):
                    yield Slip(_with(node, elts=list(order)), "unpacking", 2)
            case ast.Tuple([first, second]) | ast.List([first, second]):
                cause, rank = ("unpacking", 2) if is_stored else ("order", 3)
                yield Slip(_with(node, elts=[second, first]), cause, rank)
            case ast.comprehension(ifs=[condition]):
                yield Slip(_with(node, ifs=[]), "filter", 1, (quote(condition),))
            case ast.Subscript(whole, ast.Compare() as condition) if not is_stored:
                yield Slip(whole, "filter", 0, (quote(condition),))
            case ast.Slice():
                yield from self._slice(node)
        if isinstance(node, ast.Attribute | ast.Subscript) and not (is_called or is_stored):
            yield Slip(node.value, "needless", 4)
        is_value = isinstance(
            node, ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute | ast.ListComp
        )
        is_library = isinstance(node, ast.Name) and node.id not in (*self.variables, *self.outside)
        if is_value and not (is_called or is_stored or is_library or isinstance(parent, ast.Expr)):
            yield from self._forgotten(node, whole=isinstance(parent, ast.stmt))
        if isinstance(node, ast.stmt):
            yield from self._statement(node)

    def _slice(self, node: ast.Slice) -> Iterator[Slip]:
        for end in ("lower", "upper"):
            other = None if getattr(node, end) else ast.Constant(1)
            yield Slip(_with(node, **{end: other}), "part", 4)
        yield Slip(_with(node, lower=node.upper, upper=node.lower), "part", 4)
        if node.upper:
            ends = (node.lower or ast.Constant(0), node.upper)
            yield Slip(ast.Slice(*(_expression("_ + 1", _=end) for end in ends)), "part", 2)
        if node.upper and not node.lower:
            yield Slip(ast.Slice(_expression("-_", _=node.upper)), "other-end", 2)

    def _forgotten(self, node: ast.AST, whole: bool) -> Iterator[Slip]:
        later = 0 if whole else 2
        for template, cause, rank in FORGOTTEN:
            yield Slip(_expression(template, _=node), cause, rank + later)
        for number in self.numbers:
            for template in (f"_ * {number}", f"_ / {number}"):
                yield Slip(_expression(template, _=node), "factor", 5 + later)
        used = {name.id for name in loads(node)}
        for other in (name for name in self.arrays if whole and name not in used):
            for operator in "+-*/":
                mended = _expression(f"_ {operator} {other}", _=node)
                yield Slip(mended, "left-out", 6, (quote(node), code(other)))
        for function in self.converters if isinstance(node, ast.Name) else []:
            mended = _expression(f"{function}(_)", _=node)
            yield Slip(mended, "not-converted", 4, (quote(node), code(function)))

    def _other_name(self, node: ast.Name | ast.Attribute, is_called: bool) -> Iterator[Slip]:
        field, name = ("id", node.id) if isinstance(node, ast.Name) else ("attr", node.attr)
        for group in map(str.split, MIXED_UP.split(",")):
            for other in group if name in group and name not in self.variables else []:
                rank = 2 + (name in self.guide.words) - (other in self.guide.words)
                yield Slip(_with(node, **{field: other}), "method", rank, (code(name),))
        if field == "attr" and name not in self.guide.words:
            for other in self.guide.words:
                yield Slip(_with(node, attr=other), "method", 6, (code(name),))
        elif is_called and name not in self.guide.words:
            for other in self.guide.words:
                yield Slip(_with(node, id=other), "method", 5, (code(name),))
        elif field == "id" and name in (*self.variables, *self.outside) and not is_called:
            cause, rank = ("outside", 0) if name in self.outside else ("variable", 3)
            for other in dict.fromkeys([*self.variables, *self.numbers]):
                if other != name:
                    yield Slip(_expression(other), cause, rank)

    def _constant(self, node: ast.Constant) -> Iterator[Slip]:
        value = node.value
        if isinstance(value, bool):
            yield Slip(ast.Constant(not value), "constant", 2)
        elif isinstance(value, int | float):
            theirs = [known for known in self.guide.numbers if known != value]
            for other in dict.fromkeys([value + 1, value - 1, *theirs]):
                yield Slip(ast.Constant(other), "constant", 2 if abs(other - value) == 1 else 3)
            for other in (value * 2, value / 2, float(value), -value, 1 - value):
                yield Slip(ast.Constant(other), "constant", 5)
            for number in self.numbers:
                yield Slip(_expression(number), "typed-constant", 3)
        elif isinstance(value, str):
            for text in sorted({*self.guide.strings, *self.strings} - {value}):
                yield Slip(ast.Constant(text), "constant", 3 if text in self.guide.strings else 4)

    def _operator(self, node: ast.BinOp | ast.AugAssign | ast.BoolOp) -> Iterator[Slip]:
        by_one = getattr(getattr(node, "right", None), "value", None) == 1
        for other in OTHER_OPERATORS.get(type(node.op), []):
            if not (by_one and other in (ast.Mult, ast.Div)):  # which would only drop the 1
                yield Slip(_with(node, op=other()), "operator", 2)
        if isinstance(node.op, ast.BitXor):
            yield Slip(_with(node, op=ast.Pow()), "operator", 2)
        if isinstance(node, ast.BinOp):
            if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
                yield Slip(_with(node, left=node.right, right=node.left), "order", 2)
            if isinstance(node.op, ast.Add) and isinstance(node.right, ast.Name):
                diagonal = _expression("a + b * _np.eye(len(a))", a=node.left, b=node.right)
                yield Slip(diagonal, "every-entry", 3, (quote(node.right), quote(node.left)))
            yield Slip(node.left, "needless-term", 3, (quote(node.right), quote(node)))
            yield Slip(node.right, "needless-term", 3, (quote(node.left), quote(node)))

    def _brackets(self, node: ast.BinOp) -> Iterator[Slip]:
        left, right = node.left, node.right
        if isinstance(left, ast.BinOp) and not isinstance(node.op, ast.Pow):
            yield Slip(
                ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, right)), "brackets", 2
            )
        if isinstance(right, ast.BinOp):
            yield Slip(
                ast.BinOp(ast.BinOp(left, node.op, right.left), right.op, right.right),
                "brackets",
                2,
            )
        if isinstance(left, ast.Call) and len(left.args) == 1:  # f(a) + b, for f(a + b)
            yield Slip(_with(left, args=[ast.BinOp(left.args[0], node.op, right)]), "brackets", 4)

    def _call(self, node: ast.Call) -> Iterator[Slip]:
        name, given = callee(node), node.args
        usual = [
            s for names, found in USUAL_SETTINGS.items() if name in names.split() for s in found
        ]
        for setting in dict.fromkeys([*self.guide.settings.get(name, []), *usual]):
            (word,) = _expression(f"f({setting})").keywords
            others = [kept for kept in node.keywords if kept.arg != word.arg]
            if ast.unparse(word) not in map(ast.unparse, node.keywords):
                cause = "default" if len(others) == len(node.keywords) else "setting"
                details = code(word.arg or ast.unparse(word)), code(name)
                yield Slip(_with(node, keywords=[*others, word]), cause, 1, details)
        for word in node.keywords:
            others = [kept for kept in node.keywords if kept is not word]
            yield Slip(
                _with(node, keywords=others), "setting", 2, (code(word.arg or "**"), code(name))
            )
        for first in range(min(len(given), 2) - 1 if name == "plot" else len(given) - 1):
            swapped = [*given[:first], given[first + 1], given[first], *given[first + 2 :]]
            yield Slip(_with(node, args=swapped), "swapped", 2, (code(name),))
        if len(given) > 1:
            yield Slip(_with(node, args=given[:-1]), "setting", 5, (quote(given[-1]), code(name)))
        if given and name in DISTRIBUTIONS.split():
            scaled = _with(node, args=given[:-1], keywords=[ast.keyword("scale", given[-1])])
            yield Slip(scaled, "positional", 1, (quote(given[-1]), code(name)))
        if name == "fit_transform":
            for fit in self.fits:
                applied = _with(node, func=_expression(f"{fit}.transform"))
                yield Slip(applied, "refitted", 1, (quote(node.func),))
        if len(given) == 1 and isinstance(inner := given[0], ast.Call) and len(inner.args) == 1:
            turned = _with(inner, args=[_with(node, args=inner.args)])
            yield Slip(turned, "nesting", 3, (code(name), code(callee(inner))))
        if name in ("eigh", "argsort") and given:
            turned = _with(node, args=[_expression("-_", _=given[0]), *given[1:]])
            yield Slip(turned, "smallest-first", 3, (code(name),))
        if name in ("column_stack", "hstack"):
            yield Slip(_expression(WITH_INTERCEPT, _=node), "intercept", 1)
        if name in ("predict", "decision_function"):
            probability = _with(node, func=_with(node.func, attr="predict_proba"))
            yield Slip(_expression("_[:, 1]", _=probability), "method", 2, (code(name),))
        if name == "range" and len(given) == 1:
            yield Slip(_expression("range(1, _ + 1)", _=given[0]), "range", 3)
            yield Slip(_expression("range(1, _)", _=given[0]), "range", 3)
        if name == "range" and len(given) == 2:
            yield Slip(_expression("range(a + 1, b + 1)", a=given[0], b=given[1]), "range", 4)
            yield Slip(_expression("range(a - 1, b - 1)", a=given[0], b=given[1]), "range", 4)
        for part in [
            *given[:1],
            *([node.func.value] if isinstance(node.func, ast.Attribute) else []),
        ]:
            yield Slip(part, "needless-call", 3, (code(name),))
        if len(given) == 1 and isinstance(inside := given[0], ast.BinOp):  # f(a + b), for f(a) + b
            yield Slip(_with(inside, left=_with(node, args=[inside.left])), "brackets", 4)

    def _statement(self, node: ast.stmt) -> Iterator[Slip]:
        if not isinstance(node, ast.FunctionDef | ast.Return | ast.Import | ast.ImportFrom):
            yield Slip([ast.Pass()], "needless-line", 5)
        for start in self.starts if isinstance(node, ast.For) else []:
            if (name := ast.unparse(start.targets[0])) in ast.unparse(node):
                afresh: Any = _with(node, body=[start, *getattr(node, "body", [])], lineno=0)
                yield Slip([afresh], "accumulated", 1, (code(name),))
        match node:
            case ast.If(condition, body, []):
                yield Slip(body, "filter", 2, (quote(condition),))
            case ast.Assign([ast.Tuple([_, _])], ast.Tuple([ast.Constant(), ast.Constant()])):
                for table in self.arrays:
                    details = quote(node.value), quote(node)
                    shape: Any = _with(node, value=_expression(f"{table}.shape"), lineno=0)
                    yield Slip([shape], "typed-constant", 1, details)
            case ast.Assign([ast.Name() | ast.Subscript() as target], value):
                for operator in (ast.Add(), ast.BitOr()):
                    yield Slip(
                        [ast.AugAssign(target, operator, value)], "overwritten", 4, (quote(target),)
                    )
            case ast.AugAssign(target, _, value):
                yield Slip(
                    [ast.Assign([target], value, lineno=0)], "accumulated", 4, (quote(target),)
                )
            case ast.For(body=[first, *_, last]) | ast.While(body=[first, *_, last]):
                body = node.body
                yield Slip([_with(node, body=body[:-1]), last], "in-the-loop", 2, (quote(last),))  # type: ignore[list-item]
                yield Slip([first, _with(node, body=body[1:])], "in-the-loop", 3, (quote(first),))  # type: ignore[list-item]

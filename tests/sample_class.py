"""A simulated class on the ridge lab whose members write in their own ways, and ways to copy.

A student is a dict of cell texts, by question.
"""

import ast
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path

from statlabs.model.result import Passage
from statlabs.term.similar import Comparison, Paper

NAMES = """arr mat res out tmp val vals coef coefs model mdl est m fitted b w A M S hat err resid
    scores mse rows result total part temp Xc Xs Zm yv sc reg r vec num cur data top"""
COMMENT_PARTS = [
    "|first |now |then |next |here we ",
    "compute|get|work out|find|build|store|check|set up",
    " the ",
    "ridge fit|slopes|hat matrix|penalty|errors|scaled data|answer|mean|residuals|intercept",
    "| for each lambda| as in the notes| using numpy| from the formula| again| first",
]
PROSE_PARTS = [
    "The curve is|The CV error is|The error curve looks|The validation error stays|CV scores are",
    " nearly flat| almost flat| very flat| about the same| quite level| noisy and flat",
    " near the minimum| over a wide range| for many penalties| around 2.51| across the grid",
    ", so| and so|, which means|; hence|, and therefore",
    " other folds| a different split| another seed| new folds| a finer grid",
    " would pick| could give| might choose| may select",
    " another penalty. | a different lambda. | a very different value. | something else. ",
    "The number 115,702|The reported MSE|That error|The second figure|Their estimate|This value",
    " is the minimum of many estimates| was used to choose the penalty| is the best CV score",
    ", so it is| and is thus|, which makes it|; it will be",
    " optimistic. | biased downwards. | too low. | too hopeful. | not a test error. ",
    "I would|One should|It is better to|To be honest, we could|A fair way is to",
    " hold out a test set| use nested cross-validation| keep some players aside",
    " before tuning| from the start| around the whole search| outside the grid search",
    " and report that error.| and score it once.| and quote that.| and use it only at the end.",
]
REWORDINGS = """the:this so:thus would:could is:seems and:plus a:one of:for to:towards it:this
    error:loss penalty:lambda test:held-out estimate:figure best:optimal different:other
    folds:splits use:apply not:never because:since that:which data:sample value:number"""


def _sentence(parts, rng):
    return "".join(rng.choice(part.split("|")) for part in parts)


def _parsed(code):
    try:
        return ast.parse(code)
    except SyntaxError:
        return None


def _own_names(code, key):
    kept = {question.variable for question in key.questions.values()}
    nodes = list(ast.walk(_parsed(code) or ast.parse("")))
    names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    names |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    return sorted((names | {n.name for n in nodes if isinstance(n, ast.FunctionDef)}) - kept)


def _rename(code, new):
    """In place, so that layout and comments stay."""
    lines = [line.encode() for line in code.split("\n")]
    nodes = [
        n for n in ast.walk(_parsed(code) or ast.parse("")) if isinstance(n, ast.Name | ast.arg)
    ]
    for node in sorted(nodes, key=lambda n: (n.lineno, n.col_offset), reverse=True):
        name, line = getattr(node, "id", None) or node.arg, lines[node.lineno - 1]
        start, end = node.col_offset, node.col_offset + len(name.encode())
        if name in new and line[start:end] == name.encode():
            lines[node.lineno - 1] = line[:start] + new[name].encode() + line[end:]
    code = b"\n".join(lines).decode()
    return re.sub(r"(?<=def )\w+", lambda name: new.get(name[0], name[0]), code)


class _Habits(ast.NodeTransformer):
    """Other ways to write the same thing. The result is only ever read, not run."""

    def __init__(self, rng):
        self.rng, self.steps = rng, []

    def visit_BinOp(self, node):
        left, right = (f"({ast.unparse(self.visit(side))})" for side in (node.left, node.right))
        ways = {
            ast.MatMult: ["{0} @ {1}"] * 4 + ["{0}.dot({1})", "np.dot({0}, {1})"],
            ast.Pow: ["{0} ** {1}"] * 6 + ["np.square({0})", "{0} * {0}"],
            ast.Mult: ["{0} * {1}"] * 3 + ["{1} * {0}"],
            ast.Add: ["{0} + {1}"] * 5 + ["{1} + {0}"],
            ast.Sub: ["{0} - {1}"],
            ast.Div: ["{0} / {1}"],
        }.get(type(node.op))
        if ways:
            node = ast.parse(self.rng.choice(ways).format(left, right), mode="eval").body
        return self._perhaps_a_step(node)

    def visit_Call(self, node):
        return self._perhaps_a_step(self.generic_visit(node))

    def _perhaps_a_step(self, node):
        if self.rng.random() > 0.15:
            return node
        self.steps.append(f"step_{self.rng.randrange(10**6)} = {ast.unparse(node)}")
        return ast.Name(self.steps[-1].split()[0], ast.Load())


def _in_own_style(code, key, rng, wordiness):
    lines = []
    for statement in ast.parse(code).body:
        habits = _Habits(rng)
        text = ast.unparse(
            statement if "lab.given" in ast.unparse(statement) else habits.visit(statement)
        )
        lines += [f"# {_sentence(COMMENT_PARTS, rng)}"] * (rng.random() < wordiness)
        lines += [*habits.steps, text]
    code = "\n".join(lines)
    own = [name for name in _own_names(code, key) if len(name) > 4 or rng.random() < 0.3]
    return _rename(code, dict(zip(own, rng.sample(NAMES.split(), min(len(own), 30)))))


def honest_student(simulator, rng):
    answers, wordiness = {}, rng.choice([0, 0, 0.2, 0.6])
    for name, ways in simulator.attempts.items():
        written = [way for way in ways.values() if way.source and way.name != "typed"]
        way = rng.choices(written, [3 if way.marks else 0.5 for way in written])[0]
        if name not in simulator.key.questions:
            answers[name] = _sentence(PROSE_PARTS, rng)
        elif rng.random() > 0.05:
            answers[name] = _in_own_style(way.source, simulator.key, rng, wordiness)
    return answers


def renamed(code, key, rng):
    return _rename(code, {name: f"v{rng.randrange(10**4)}" for name in _own_names(code, key)})


def reformatted(code, key, rng):
    """Quotes, spaces, brackets and line breaks change, and the comments move to the top."""
    if not (tree := _parsed(code)):
        return code
    spaced = ast.unparse(tree).replace(", ", ",").replace("\n", "\n\n")
    return "\n".join([*re.findall(r"#.*", code), spaced])


def without_comments(code, key, rng):
    return re.sub(r"""(?m)[ \t]*#[^'"\n]*$|^[ \t]*#.*""", "", code)


def reworded(prose, rng):
    """Common words are swapped, one in twelve is dropped, and two sentences change places."""
    swaps = dict(pair.split(":") for pair in REWORDINGS.split())
    sentences = re.split(r"(?<=\.) ", prose)
    sentences[:2] = sentences[1::-1]
    words = [word for word in " ".join(sentences).split() if rng.random() > 1 / 12]
    return " ".join(swaps.get(w.lower(), w) if rng.random() < 0.4 else w for w in words)


def _disguised(source, key, rng, *disguises):
    """The code alone. The copier writes their own prose."""
    copy = {name: text for name, text in source.items() if name in key.questions}
    for disguise in disguises:
        copy = {name: disguise(text, key, rng) for name, text in copy.items()}
    return copy


def _part(source, key, rng, share):
    """That share of the computing answers, and at least one."""
    coded = [q for q in source if q in key.questions and not key.questions[q].is_choice]
    return {
        name: source[name]
        for name in rng.sample(coded, max(math.ceil(share * len(coded)), bool(coded)))
    }


# What each kind of copier takes from their source.
COPIES = {
    "verbatim": lambda source, key, rng: dict(source),
    "renamed": lambda *given: _disguised(*given, renamed),
    "reformatted": lambda *given: _disguised(*given, reformatted),
    "comments stripped": lambda *given: _disguised(*given, without_comments),
    "all three": lambda *given: _disguised(*given, renamed, without_comments, reformatted),
    "half the code": lambda *given: _part(*given, 0.5),
    "reworded prose": lambda source, key, rng: {"report": reworded(source.get("report", ""), rng)},
}
HARDER_COPIES = {
    "half, disguised": lambda source, key, rng: COPIES["all three"](
        _part(source, key, rng, 0.5), key, rng
    ),
    "one question": lambda *given: _part(*given, 0),
}


def listed_pairs(key, students):
    papers = [
        Paper([str(number)], work={q: [Passage(t, q in key.questions)] for q, t in answers.items()})
        for number, answers in enumerate(students)
    ]
    pairs = Comparison([key], papers).pairs()
    return {frozenset((int(p.first.label), int(p.second.label))): p.strength for p in pairs}


def model_written_class():
    path = Path(__file__).with_name("model-written-class.json")
    return json.loads(path.read_text("utf-8"))["students"]


@dataclass
class Copy:
    kind: str
    source: int
    copier: int
    taken: dict[str, str]

    @property
    def pair(self):
        return frozenset((self.source, self.copier))


def plan_copies(key, students, kinds, rng):
    """One of each kind, between different students. Nobody copies an answer that is blank."""
    handed_out = {cell.source.strip() for cell in key.cells}
    waiting, copies = rng.sample(range(len(students)), len(students)), []
    for kind in kinds:
        taken = {}
        while not any(taken.values()):
            answers = students[source := waiting.pop()]
            written = {q: text for q, text in answers.items() if text.strip() not in handed_out}
            taken = (COPIES | HARDER_COPIES)[kind](written, key, rng)
        copies.append(Copy(kind, source, waiting.pop(), taken))
    return copies


def with_copies(students, copies, undisguised=False):
    students = list(students)
    for copy in copies:
        taken = {q: students[copy.source][q] for q in copy.taken} if undisguised else copy.taken
        students[copy.copier] = students[copy.copier] | taken
    return students

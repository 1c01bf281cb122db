"""Puts a scored question's verdict into words."""

from .losses import LOSSES
from .messages import say, translated
from .question import Question, Scoring
from .scoring import Score, steps
from .verdict import Outcome, Verdict


def describe_score(question: Question, verdict: Verdict, score: Score, graded: bool) -> str:
    """With `graded`, gives no figure but the credit, as the others come from the secret data."""
    returns = "claim" if LOSSES[question.loss].claims_a_number else "interval"
    if verdict.outcome is Outcome.FORM or question.scoring is None:
        details = question.variable, say(f"returns.{returns}"), say(f"allowed.{question.loss}")
        fault = say(f"sign.{score.sign}", *details)
        return say("verdict.not-right" if graded else "verdict.not-yet", fault)
    scoring = question.scoring
    if verdict.outcome is Outcome.CORRECT:
        opening = [say("verdict.correct", say("score.full"))]
    else:
        rung = translated(scoring.ladder[score.rung].name)
        reached = say("score.reached" if score.rung else "score.no-rung", rung)
        opening = [say("score.short", f"{verdict.credit:.0%}"), reached]
    if score.sign and score.sign is not score.claim:
        opening.append(say(f"sign.{score.sign}"))
    claim = say(f"{returns}.{score.claim or 'honest'}")
    lesson = question.lesson_of(verdict.mistake)
    opening += [claim, lesson] if score.sign is score.claim else [lesson, claim]
    figures = [] if graded else _figures(question.loss, returns, scoring, score)
    return "\n\n".join([" ".join(filter(None, opening)), *figures])


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= value < 1e9 else f"{value:#.4g}"


def _figures(loss: str, returns: str, scoring: Scoring, score: Score) -> list[str]:
    rows = [(rung.loss, translated(rung.name), f"{rung.credit:.0%}") for rung in scoring.ladder]
    rows.append((score.loss, say("score.yours"), ""))
    ladder = [say("score.heading", say(f"loss.{loss}")), "| :-- | --: | --: |"]
    ladder += [f"| {name} | {_figure(value)} | {worth} |" for value, name, worth in sorted(rows)]
    claims = [say(f"{returns}.heading"), "| :-- | --: | --: | --: |"]
    for call, (claimed, actual) in enumerate(score.claims, start=1):
        ratio = f"{claimed / actual:.2f}" if actual else ""
        claims.append(f"| {call} | {_figure(claimed)} | {_figure(actual)} | {ratio} |")
    mean, each = 1 + scoring.leeway, (1 + scoring.leeway) ** 2
    limits = (f"{limit:.2f}" for limit in (1 / mean, mean, 1 / each, each))
    needs = say("score.needs", _figure(steps(scoring.ladder)[0][0]), *limits)
    return ["\n".join(ladder), "\n".join(claims), needs]

"""Which answers are alike. It only orders and offers them; a person decides what they share."""

from collections.abc import Hashable

from ...model.result import QuestionResult

# Chinese and Japanese are written without spaces, so each character counts as a word.
WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+"
MOST_DISTANCE = 0.5  # the mean cosine distance at which groups are still joined


def like_texts(texts: list[str]) -> list[int]:
    """A group's number for each."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_distances

    try:
        weights = TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2)).fit_transform(texts)
        tree = linkage(squareform(cosine_distances(weights), checks=False), "average")
    except ValueError:  # there is one text, or not a word in any
        return list(range(len(texts)))
    return list(map(int, fcluster(tree, MOST_DISTANCE, "distance")))


def like_results(entries: list[QuestionResult]) -> list[int]:
    """Computed answers are alike if grading said the same of them."""
    numbers: dict[Hashable, int] = {}
    kinds = (e.review or (e.outcome, e.verdict.mistake, e.group, e.chosen) for e in entries)
    return [numbers.setdefault(kind, len(numbers)) for kind in kinds]

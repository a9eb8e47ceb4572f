"""What a recommendation and its evaluation found, in words, for the log and the reports."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, TypedDict

from foodhierarchy_plugin.core.recommend.fields import AUTO, PUBLISHED
from foodhierarchy_plugin.core.words import counted, listed, percent

if TYPE_CHECKING:
    from foodhierarchy_plugin.core.recommend.advice import Check
    from foodhierarchy_plugin.core.recommend.evaluation import SetResult
    from foodhierarchy_plugin.core.recommend.sales import Forecast
    from foodhierarchy_plugin.core.recommend.site_scores import RankingCheck

POOR_FIT = 5
FEWEST_WITH_SALES = 20
SALES_COVERAGE = 0.9
NO_BETTER = (
    "On these outlets the method is not clearly better than chance. Do not choose between these businesses by it alone."
)
_EVALUATE = "“Evaluate the recommendation methods”"


class Tally(TypedDict):
    """The lists are by business."""

    names: list[str]
    outlets: list[int]
    sites: list[int]
    poor: list[int]
    reasons: dict[str, int]


def outcome(tally: Tally) -> list[str]:
    answered, unanswered = sum(tally["sites"]), sum(tally["reasons"].values())
    sentences = [f"{answered:,} of {counted(answered + unanswered, 'site')} got a recommendation."]
    if answered and len(tally["names"]) > 1:
        most = max(tally["sites"])
        sentences[0] += f" The commonest is {tally['names'][tally['sites'].index(most)]}, at {counted(most, 'site')}."
    if poor := sum(tally["poor"]):
        sentences.append(
            f"At {counted(poor, 'site')} the fit is below {POOR_FIT}: "
            "the business has hardly an outlet in such a place."
        )
    if unanswered:
        reasons = "; ".join(f"{reason}, {count:,}" for reason, count in tally["reasons"].items())
        sentences.append(f"Sites without one: {reasons}.")
    return sentences


def beats_chance(check: Check, business_count: int) -> bool:
    return check["score"]["guessing"] - check["margin"] > 1 / business_count


def trust(method: str, business_count: int, check: Check | None, picked_by_business: bool) -> list[str]:
    if business_count == 1:
        return []
    if picked_by_business:
        return [
            f"There is no score for {method}: its name columns were picked with every outlet known, which would "
            f"flatter one. It may well do worse than always naming the largest business. Run {_EVALUATE} to see."
        ]
    if not check:
        return [f"There is no cross-validated score for {method}: a business has too few outlets for five folds."]
    score, chance = check["score"], 1 / business_count
    return [
        f"Choosing the business of outlets that it had not seen, {method} has a balanced accuracy of "
        f"{percent(score['balanced'])} (± {percent(check['margin'])}), against {percent(chance)} by chance.",
        f"Its accuracy is {percent(score['accuracy'])}, against {percent(check['majority']['accuracy'])} "
        "for the majority baseline, which always names the largest business.",
    ]


def ranking_trust(name: str, check: RankingCheck | None, among_shops: bool) -> str:
    others, another = ("other shops", "another shop") if among_shops else ("candidate sites", "a candidate site")
    if not check:
        return f"The ranking for {name} has no score: there are too few outlets, or too few {others}, to test it."
    far = "" if math.isnan(check.distance_auc) else f" and {check.distance_auc:.0%} for “furthest from my own outlets”"
    return (
        f"For {name}, a hidden outlet ranks above {another} "
        f"{check.auc:.0%} of the time (AUC), against 50% by chance{far}. "
        f"{check.top_tenth:.0%} of its {check.outlets:,} outlets came in the top tenth."
    )


def rankings_trust(checks: Sequence[RankingCheck]) -> str:
    if not checks:
        return "The rankings have no score: there are too few outlets, or too few other places, to test them."
    far = fmean(check.distance_auc for check in checks)
    return (
        f"On hidden outlets, the rankings of {counted(len(checks), 'business', 'businesses')} have a mean AUC of "
        f"{fmean(check.auc for check in checks):.0%}, against 50% by chance"
        + ("." if math.isnan(far) else f" and {far:.0%} for “furthest from my own outlets”.")
    )


def ranking_doubt(name: str, check: RankingCheck | None) -> str | None:
    """A warning, unless the ranking has shown its worth."""
    if not check:
        return None
    if check.auc <= check.distance_auc:
        doubt = "does no better than “furthest from my own outlets”"
    elif not check.beats_chance:
        doubt = "does no better than chance" if check.auc <= 0.5 else "is not clearly better than chance"
    elif not check.beats_distance and not math.isnan(check.distance_auc):
        doubt = "is not clearly better than “furthest from my own outlets”"
    else:
        return None
    return f"The ranking of sites for {name} {doubt}." + ("" if check.beats_chance else " Do not choose a site by it.")


def sales_trust(name: str, forecast: Forecast) -> str:
    outlets = counted(forecast["outlets"], "outlet")
    if math.isnan(forecast["error"]):
        return f"There is no forecast for {name}: it has sales for {outlets}, and a test needs {FEWEST_WITH_SALES}."
    ours, mean = (f"{math.expm1(error):.0%}" for error in (forecast["error"], forecast["error_of_mean"]))
    test = f"on {outlets} held out, its typical error is {ours}, against {mean} for the business's mean"
    if forecast["sales"] is None:
        return f"There is no forecast for {name}, as it does not clearly beat the mean: {test}."
    return f"The forecast for {name} beats the mean: {test}. Its interval holds {SALES_COVERAGE:.0%} of such outlets."


def mean_scores(results: Sequence[SetResult]) -> dict[str, dict[str, float]]:
    by_set: list[Any] = [result["scores"] for result in results]
    return {
        method: {measure: fmean(scores[method][measure] for scores in by_set) for measure in score}
        for method, score in by_set[0].items()
    }


def comparison(results: Sequence[SetResult]) -> list[str]:
    means = mean_scores(results)
    best = max((AUTO, *PUBLISHED), key=lambda method: means[method]["balanced"])
    chance, baseline = fmean(1 / len(result["businesses"]) for result in results), means["majority"]["accuracy"]
    over = f"Over {len(results)} sets of businesses" if len(results) > 1 else f"For {listed(results[0]['businesses'])}"
    sentences = [
        f"{over}, {best} has the best balanced accuracy on outlets held out: {percent(means[best]['balanced'])}, "
        f"against {percent(chance)} by chance.",
        f"Its accuracy is {percent(means[best]['accuracy'])}. Always naming the largest business scores "
        f"{percent(baseline)}, but gives every site the same answer.",
    ]
    if worse := [method for method in (AUTO, *PUBLISHED) if means[method]["accuracy"] < baseline]:
        sentences.append(f"By accuracy, {listed(worse)} {'do' if len(worse) > 1 else 'does'} worse than that rule.")
    return sentences

"""The three distance decay functions, fitted by least squares to a histogram of trips. Their distances are km."""

from __future__ import annotations

from typing import TypedDict

import numpy as np

from foodhierarchy_plugin.core.constants import RADIUS_PERCENTILE
from foodhierarchy_plugin.core.errors import InputError

_MOST_BINS = 20_000
_LEAST_BINS = 3
_BINS_IN_RADIUS = 6


class Histogram(TypedDict):
    width_m: float
    centres_km: np.ndarray
    shares: np.ndarray
    min_m: float
    max_m: float


class Fit(TypedDict):
    alpha: float
    beta: float
    r2: float
    radius_m: float


def curve(decay: str, beta: float | np.ndarray, km: np.ndarray) -> np.ndarray:
    """The function without its factor alpha."""
    if decay == "power":
        return km**-beta
    return np.exp(-beta * km if decay == "exponential" else -(km**2) / beta)


def histogram(metres: np.ndarray, width_m: float | None) -> Histogram:
    """The share of trips in each bin, from the first that has any. A bin includes its upper edge."""
    longest = metres.max()
    width_m = width_m or _round_width(
        max(np.percentile(metres, RADIUS_PERCENTILE) / _BINS_IN_RADIUS, 2 * longest / _MOST_BINS, 1)
    )
    if longest / width_m > _MOST_BINS:
        raise InputError(f"A bin width of {width_m:g} m makes more than {_MOST_BINS:,} bins. Choose a wider one.")
    bins = np.maximum(np.ceil(metres / width_m - 1e-9) - 1, 0).astype(int)
    counts = np.bincount(bins - bins.min())
    return {
        "width_m": width_m,
        "centres_km": (bins.min() + np.arange(len(counts)) + 0.5) * width_m / 1000,
        "shares": counts / len(metres),
        "min_m": metres[metres > 0].min() if longest > 0 else np.nan,
        "max_m": longest,
    }


def fit(decay: str, bins: Histogram, percentile: float) -> Fit:
    """All NaN if there are too few bins to judge a fit of two parameters."""
    km, shares = bins["centres_km"], bins["shares"]
    if len(km) < _LEAST_BINS or np.ptp(shares) == 0:
        return {"alpha": np.nan, "beta": np.nan, "r2": np.nan, "radius_m": np.nan}
    scale = km @ shares
    middle = np.log({"power": 0.05, "exponential": 0.05 / scale, "gaussian": 5 * scale**2}[decay])
    # For a given beta the best alpha is a ratio of sums, which leaves a search along one axis that cannot diverge.
    low, high = middle - 6, middle + 6
    for _ in range(8):
        betas = np.exp(np.linspace(low, high, 41))
        curves = curve(decay, betas[:, None], km)
        alphas = curves @ shares / np.maximum((curves**2).sum(axis=1), 1e-300)
        errors = ((alphas[:, None] * curves - shares) ** 2).sum(axis=1)
        best = int(errors.argmin())
        low, high = np.log(betas[[max(best - 1, 0), min(best + 1, 40)]])
    return {
        "alpha": alphas[best],
        "beta": betas[best],
        "r2": 1 - errors[best] / ((shares - shares.mean()) ** 2).sum(),
        "radius_m": percentile_under(decay, betas[best], bins["min_m"], bins["max_m"], percentile),
    }


def percentile_under(decay: str, beta: float, min_m: float, max_m: float, percentile: float) -> float:
    """Over the observed range, since an inverse power has no finite integral from zero to infinity."""
    edges = np.geomspace(min_m, max_m, 4001)
    area = np.cumsum(curve(decay, beta, (edges[:-1] + edges[1:]) / 2000) * np.diff(edges))
    return float(np.interp(area[-1] * percentile / 100, np.r_[0, area], edges))


def _round_width(metres: float) -> float:
    steps = 10 ** np.floor(np.log10(metres)) * np.array([1, 2, 2.5, 5, 10])
    return float(steps[steps >= metres][0])

"""Small simulated stacks, made without Limpid."""

import numpy as np
from scipy.ndimage import gaussian_filter

SPACING = (0.25, 0.1, 0.11)
SIGMAS = (1.6, 1.2, 1.4)
OPTICS = {"model": "widefield", "na": 1.2, "immersion_index": "water", "emission": 520}


def gaussian_psf(shape=(13, 11, 15), sigmas=SIGMAS):
    point = np.zeros(shape)
    point[tuple(side // 2 for side in shape)] = 1
    return gaussian_filter(point, sigmas, mode="constant").astype(np.float32)


def spots(shape=(20, 44, 52), seed=1, offset=100, count=12):
    random = np.random.default_rng(seed)
    truth = np.zeros(shape)
    places = tuple(random.integers(side // 4, 3 * side // 4, count) for side in shape)
    truth[places] = random.uniform(1e4, 4e4, count)
    light = random.poisson(gaussian_filter(truth, SIGMAS))
    return np.round(offset + 2 * light + random.normal(0, 3, shape)).astype(np.uint16)


def movie(shape=(20, 44, 52), times=4):
    """Its offset drifts, and it has two hot pixels."""
    frames = np.stack([spots(shape, seed=10 + t, offset=100 + 3 * t) for t in range(times)])
    frames[..., 3, 5] += 400
    frames[..., 30, 2] += 900
    return frames


def bead_field():
    truth = np.zeros((31, 96, 96))
    truth[15, 24::48, 24::48] = 2e5
    random = np.random.default_rng(4)
    return (random.poisson(gaussian_filter(truth, SIGMAS) + 5) + 100).astype(np.uint16)

"""Fit SciPy's Dirichlet-multinomial by L-BFGS, score, and print the seconds: BOOKS.csv SETTLED"""

import sys
import time

import numpy as np
import pandas as pd
from scipy import optimize, stats

stars = pd.read_csv(sys.argv[1])[[f"RatingDist{star}" for star in range(1, 6)]].to_numpy()

start = time.perf_counter()
count = stars.sum(axis=1)
settled = count >= int(sys.argv[2])


def loss(log_alpha):
    logpmf = stats.dirichlet_multinomial.logpmf(stars[settled], np.exp(log_alpha), count[settled])
    return -logpmf.sum()


alpha = np.exp(optimize.minimize(loss, np.zeros(5), method="L-BFGS-B").x)
score = (stars + alpha) @ np.arange(1, 6) / (count + alpha.sum())
print(time.perf_counter() - start)

"""Fit scikit-surprise's item and rater biases: LOG.parquet"""

import sys

import pandas as pd
from surprise import BaselineOnly, Dataset, Reader

ratings = pd.read_parquet(sys.argv[1], columns=["user_id", "item_id", "rating"])
trainset = Dataset.load_from_df(ratings, Reader(rating_scale=(1, 5))).build_full_trainset()
BaselineOnly(verbose=False).fit(trainset)

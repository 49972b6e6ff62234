"""Sample sort: deal the keys into about √n buckets, and sort each bucket."""

import math

import numpy as np

import tpal

#: More samples for each bucket make the buckets more even.
OVERSAMPLING = 8


@tpal.jit
def samplesort(keys):
    buckets = math.isqrt(len(keys))
    if buckets == 0:
        return keys.copy()
    sample = np.sort(keys[np.random.randint(0, len(keys), OVERSAMPLING * buckets)])
    bucket_of = np.searchsorted(sample[OVERSAMPLING::OVERSAMPLING].copy(), keys)

    starts = np.zeros(buckets + 1, np.int64)
    starts[1:] = np.bincount(bucket_of, minlength=buckets).cumsum()
    out, ends = np.empty_like(keys), starts.copy()
    for i in tpal.prange(len(keys), independent=True):
        out[ends[bucket_of[i]]] = keys[i]
        ends[bucket_of[i]] += 1

    for bucket in tpal.prange(buckets):
        out[starts[bucket] : starts[bucket + 1]].sort()
    return out

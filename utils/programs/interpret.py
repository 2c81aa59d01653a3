"""Keeps CPython busy in many of its parts for the given CPU seconds."""

import collections
import decimal
import difflib
import fractions
import heapq
import inspect
import marshal
import pickle
import random
import sys
import textwrap
import time

SOURCE = inspect.getsource(textwrap)
CHANCE = random.Random(1)


def compile_source() -> object:
    return marshal.loads(marshal.dumps(compile(SOURCE, "source", "exec")))


def compare_texts() -> object:
    lines = textwrap.wrap(SOURCE[:6000], CHANCE.randrange(40, 60))
    return list(difflib.unified_diff(lines, sorted(lines)))


def count_words() -> object:
    counts = collections.Counter(word.lower() for word in SOURCE.split())
    return pickle.loads(pickle.dumps(counts)).most_common(10)


def shortest_paths() -> object:
    distances: dict[int, float] = {}
    frontier = [(0.0, 1)]
    while frontier:
        distance, node = heapq.heappop(frontier)
        if node not in distances:
            distances[node] = distance
            for step in (node * 3, node + 7):
                heapq.heappush(frontier,
                               (distance + CHANCE.random(), step % 1000))
    return distances


def sum_series() -> object:
    total = sum((fractions.Fraction(1, n) for n in range(1, 300)),
                fractions.Fraction())
    return decimal.Decimal(total.numerator).sqrt()


while time.process_time() < float(sys.argv[1]):
    for job in (compile_source, compare_texts, count_words, shortest_paths,
                sum_series):
        job()

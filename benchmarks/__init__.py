"""Accuracy and speed, beside the peers. See docs/method/benchmarks.md."""

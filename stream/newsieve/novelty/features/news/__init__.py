"""The `default` model's feature families: how a sentence differs from the earlier ones most like it.

Each file is one family. It reads one `Comparison`, which holds a bounded number of earlier sentences,
so the cost of a sentence does not grow with its context. docs/architecture.md says how to add one.
"""

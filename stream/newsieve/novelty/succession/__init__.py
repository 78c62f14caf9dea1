"""Whether a sentence supersedes what stands, restates it, or is out of date. Start at `ruling.py`.

The judge says what a sentence changes or denies. Rules add the tolls, states and corrections that it misses,
and then keep only what is sure: a wrong supersession would take true news from every brief.
"""

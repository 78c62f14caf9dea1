"""The features of Lee, "Online Sentence Novelty Scoring for Topical Document Streams" (EMNLP 2015)."""

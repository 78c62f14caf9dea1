"""The features of Gamon, "Graph-Based Text Representation for Novelty Detection" (TextGraphs 2006)."""

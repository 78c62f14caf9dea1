"""The 21 simple graph features, in the paper's order."""

from itertools import combinations
from math import fsum

from newsieve.novelty.features.family import ratio
from newsieve.novelty.features.gamon.graph import GraphFamily
from newsieve.text.terms import Sentence


class SimpleGraph(GraphFamily):
    """An edge of the sentence is *new* between two unseen words, *connecting* between an unseen and a
    seen one, *added* between seen words that had no edge, and *reinforced* if it was there.
    """

    columns = (
        "new_edges",
        "added_edges",
        "background_edges",
        "background_vertices",
        "connecting_edges",
        "new_weight",
        "added_weight",
        "connecting_weight",
        "background_connectivity",
        "added_connectivity",
        "added_per_new_edges",
        "new_per_connecting_edges",
        "added_per_connecting_edges",
        "new_per_added_weight",
        "new_per_connecting_weight",
        "added_per_connecting_weight",
        "added_per_previous_weight",
        "new_per_background_weight",
        "reinforcing_per_background_weight",
        "added_per_reinforced_edges",
        "edges_at_connected_vertices",
    )

    def measure(self, sentence: Sentence) -> list[float]:
        new: list[float] = []
        connecting: list[float] = []
        added: list[float] = []
        reinforcing: list[float] = []
        previous = 0.0  # what the reinforced edges weighed before
        connected = set()
        for edge, weight in self.edges_of(sentence).items():
            seen = [word for word in edge if word in self.sentences_with]
            if edge in self.weights:
                reinforcing.append(weight)
                previous += self.weights[edge]
            elif len(seen) == 2:
                added.append(weight)
            elif seen:
                connecting.append(weight)
                connected.add(seen[0])
            else:
                new.append(weight)

        edges, vertices = len(self.weights), len(self.sentences_with)
        unseen = {term.word for term in sentence.terms if term.word not in self.sentences_with}
        connectivity = ratio(edges, vertices)
        connectivity_after = (edges + len(new) + len(connecting) + len(added)) / (vertices + len(unseen))
        between_connected = sum(edge in self.weights for edge in combinations(sorted(connected), 2))
        # fsum, because sum() rounds differently from one Python version to the next.
        new_weight, added_weight, connecting_weight = fsum(new), fsum(added), fsum(connecting)
        return [
            len(new),
            len(added),
            edges,
            vertices,
            len(connecting),
            new_weight,
            added_weight,
            connecting_weight,
            connectivity,
            connectivity_after - connectivity,
            ratio(len(added), len(new)),
            ratio(len(new), len(connecting)),
            ratio(len(added), len(connecting)),
            ratio(new_weight, added_weight),
            ratio(new_weight, connecting_weight),
            ratio(added_weight, connecting_weight),
            ratio(added_weight, previous),
            ratio(new_weight, self.total_weight),
            ratio(fsum(reinforcing), self.total_weight),
            ratio(len(added), len(reinforcing)),
            sum(self.degrees[word] for word in connected) - between_connected,
        ]

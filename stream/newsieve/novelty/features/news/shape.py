"""The sentence's shape, which the first stage has measured. Beside the context, it tells more junk."""

from newsieve.novelty.features.family import Family
from newsieve.novelty.features.wording import Shape


class Shaped(Family):
    """A context copies these from the sentence. The rest of its shape is in the family `Article`."""

    columns = Shape._fields[: Shape._fields.index("is_english")]

"""What the deletion methods have learned, and its saved form."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from reducer.model.network import check_network
from reducer.topics.scoring import Topics

BUNDLED_MODEL = Path(__file__).parents[1] / "bundled" / "model"
BUNDLED_NGRAMS = Path(__file__).parents[1] / "bundled" / "ngrams"
_KIND, _VERSION = "deletion", 1


class Terms(NamedTuple):
    """The weights of the terms in an arc's score."""

    network: float = 1.0
    ngrams: float = 0.0
    significance: float = 0.0
    cut: float = 0.0
    style: float = 0.0  # of the network's head for the difference between the two label sets


@dataclass(frozen=True)
class Model:
    topics: Topics
    network: store.Arrays
    terms: Terms

    @classmethod
    def load(cls, folder: StrPath | None = None) -> "Model":
        settings, arrays = store.load(folder or BUNDLED_MODEL, _KIND, _VERSION)
        topics, network = (
            {name.removeprefix(part): array for name, array in arrays.items() if name.startswith(part)}
            for part in ("topics.", "network.")
        )
        try:
            model = cls(Topics(topics, settings["by_topic"]), network, Terms(**settings["terms"]))
            model.topics.check()
            check_network(network)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder}: the model is damaged ({error}); train or copy it again") from error
        return model

    def save(self, folder: StrPath) -> None:
        arrays = {f"topics.{name}": array for name, array in self.topics.arrays.items()}
        arrays |= {f"network.{name}": array for name, array in self.network.items()}
        store.save(folder, _KIND, _VERSION, {"by_topic": self.topics.by_topic, "terms": self.terms._asdict()}, arrays)

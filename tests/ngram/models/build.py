"""Write the models in this folder again: `python -m tests.ngram.models.build`, with KenLM's build_binary on PATH."""

import subprocess
import tempfile
from pathlib import Path

from lm.training.trainer import train
from tests.ngram.reference import made_up_lines, read_arpa

FOLDER = Path(__file__).parent
LINES = made_up_lines(3, 120, words=30)


def write_like_another_toolkit(model, path):
    """With no <unk>, and without some trigrams that longer n-grams end with, which KenLM then has to add."""
    contexts = {gram[:-1] for gram in model}
    dropped = {("<unk>",), *[gram[1:] for gram in model if len(gram) == 4 and gram[1:] not in contexts][::3]}
    sections = [[gram for gram in model if len(gram) == order and gram not in dropped] for order in range(1, 5)]
    text = "\\data\\\n" + "".join(f"ngram {order}={len(grams)}\n" for order, grams in enumerate(sections, 1))
    for order, grams in enumerate(sections, 1):
        text += f"\n\\{order}-grams:\n"
        for gram in grams:
            prob, backoff = model[gram]
            text += f"{prob}\t{' '.join(gram)}" + (f"\t{backoff}\n" if backoff else "\n")
    path.write_bytes(f"{text}\n\\end\\\n".encode())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        by_order = [f"{scratch}/{order}.arpa" for order in range(1, 5)]
        for order, path in enumerate(by_order, 1):
            train(LINES, path, order=order)
        write_like_another_toolkit(read_arpa(by_order[-1]), FOLDER / "model.arpa")
        for name, options in {
            "probing": ["probing"],
            "rest": ["-p", "1.7", "-r", " ".join(by_order[:-1]), "probing"],
            "trie": ["trie"],
            "array": ["-a", "64", "trie"],
            "quantised": ["-q", "6", "-b", "4", "trie"],
            "quantised-array": ["-q", "5", "-a", "1", "trie"],
        }.items():
            subprocess.run(["build_binary", *options, FOLDER / "model.arpa", FOLDER / f"{name}.bin"], check=True)

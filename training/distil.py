"""Give each word of a list its vector in a multilingual sentence model. Needs torch and transformers.

python training/distil.py WORDS.txt VECTORS.npz
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 256


def main(words_file: Path, output: Path) -> None:
    vectors = {}
    if output.exists():  # Only new words cost anything.
        with np.load(output) as done:
            vectors = dict(zip(done["words"].tolist(), done["vectors"], strict=True))
    words = [word for word in words_file.read_text("utf-8").split() if word not in vectors]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = torch.ao.quantization.quantize_dynamic(
        AutoModel.from_pretrained(MODEL).eval(), {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    )
    by_length = defaultdict(list)
    for word, pieces in zip(words, tokenizer(words)["input_ids"], strict=True):
        by_length[len(pieces)].append((word, pieces))
    with torch.inference_mode():
        for _, group in sorted(by_length.items()):
            for start in range(0, len(group), BATCH):
                batch, pieces = zip(*group[start : start + BATCH], strict=True)
                found = model(torch.tensor(pieces)).last_hidden_state.mean(1).numpy().astype(np.float16)
                vectors.update(zip(batch, found, strict=True))
                print(len(vectors), end="\r", file=sys.stderr)
    np.savez(output, words=np.array(list(vectors)), vectors=np.array(list(vectors.values())))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

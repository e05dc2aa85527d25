from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...text import Words
from .base import Encoder
from .pieces import CASES, PieceCutter

GPU_PIECES = 32768


class TransformerEncoder(Encoder):
    """A Hugging Face encoder. A word's state is the mean of its pieces'.

    Letter case is added to the input, since an uncased model could not otherwise tell names from nouns.
    Without `assets`, the pretrained model `name` is fetched; with them, the weights are left to be loaded.
    """

    def __init__(
        self,
        name: str,
        assets: dict[str, Any] | None,
        *,
        make_cutter: Callable[[dict[str, Any]], PieceCutter],
        rate_scale: float,
        dropout: float,
        train_embeddings: bool,
    ) -> None:
        from transformers import AutoConfig, AutoModel, AutoTokenizer  # Slow, and most pipelines never need it.

        super().__init__()
        dropouts = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": 0.0}
        if assets is None:
            config = AutoConfig.from_pretrained(name)
            config.update(dropouts)
            self.transformer = AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
            tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()
            assets = {"name": name, "config": config.to_diff_dict(), "tokenizer": tokenizer}
        else:
            config = AutoConfig.for_model(**assets["config"] | dropouts)
            self.transformer = AutoModel.from_config(config, dtype=torch.float32)
        self.transformer.pooler = None
        self.transformer.get_input_embeddings().requires_grad_(train_embeddings)
        self.case_embedding = nn.Embedding(CASES, self.transformer.get_input_embeddings().embedding_dim)
        nn.init.zeros_(self.case_embedding.weight)
        self.cutter = make_cutter(assets)
        self.width = config.hidden_size
        self.rate_scale = rate_scale
        self._assets = assets

    def assets(self) -> dict[str, Any]:
        return self._assets

    def forward(self, texts: Sequence[Words]) -> list[Tensor]:
        return encode_words(self.cutter, self.read, self.case_embedding.weight.device, texts)

    def read(self, ids: Tensor, cases: Tensor) -> Tensor:
        """ids, cases: (stretch, position), -1 for padding. Returns (stretch, position, width)."""
        embedded = self.transformer.get_input_embeddings()(ids.clamp(min=0)) + self.case_embedding(cases.clamp(min=0))
        mask = None if torch.compiler.is_exporting() else ids >= 0  # A compiled program reads one unpadded stretch.
        return self.transformer(inputs_embeds=embedded, attention_mask=mask).last_hidden_state


def encode_words(
    cutter: PieceCutter, read: Callable[[Tensor, Tensor], Tensor], device: torch.device, texts: Sequence[Words]
) -> list[Tensor]:
    """One (word, width) tensor for each text. `read` is as in `TransformerEncoder`."""
    cut = [cutter(words) for words in texts]
    rows = [row for pieces in cut for row in torch.from_numpy(np.stack([pieces.ids, pieces.cases], axis=2))]
    padded = pad_sequence(rows, batch_first=True, padding_value=-1).to(device)
    passes = padded.split(1 if device.type == "cpu" else max(1, GPU_PIECES // padded.shape[1]))
    stretches = torch.cat([read(*part.unbind(2)) for part in passes])

    # One call, and so one transfer to the device, pools all the texts' words.
    members, word_starts, row, count = [], [], 0, 0
    for pieces in cut:
        stretch, position = np.divmod(pieces.members, pieces.ids.shape[1])
        members.append((row + stretch) * padded.shape[1] + position)
        word_starts.append(count + pieces.word_starts)
        row, count = row + len(pieces.ids), count + len(pieces.members)
    bags, offsets = (torch.from_numpy(np.concatenate(parts)).to(device) for parts in (members, word_starts))
    states = nn.functional.embedding_bag(bags, stretches.flatten(0, 1).float(), offsets)
    return list(states.split([len(words) for words in texts]))

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...text import Words
from .base import Encoder
from .pieces import CASES, PieceCutter

PIECES_PER_PASS = {"cpu": 1024, "cuda": 32768}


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
        stretch: int,
        overlap: int,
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
        self.cutter = PieceCutter(assets["tokenizer"], stretch=stretch, overlap=overlap)
        self.width = config.hidden_size
        self.rate_scale = rate_scale
        self._assets = assets

    def assets(self) -> dict[str, Any]:
        return self._assets

    def forward(self, texts: Sequence[Words]) -> list[Tensor]:
        device = self.case_embedding.weight.device
        cut = [self.cutter(words) for words in texts]
        rows = [row for pieces in cut for row in torch.stack([torch.tensor(pieces.ids), torch.tensor(pieces.cases)], 2)]
        padded = pad_sequence(rows, batch_first=True, padding_value=-1).to(device)
        passes = padded.split(max(1, PIECES_PER_PASS.get(device.type, 4096) // padded.shape[1]))
        stretches = torch.cat([self.read(*part.unbind(2)) for part in passes])
        return [
            nn.functional.embedding_bag(
                torch.from_numpy(pieces.members).to(device),
                states[:, : pieces.ids.shape[1]].flatten(0, 1),
                torch.from_numpy(pieces.word_starts).to(device),
            )
            for pieces, states in zip(cut, stretches.split([len(pieces.ids) for pieces in cut]), strict=True)
        ]

    def read(self, ids: Tensor, cases: Tensor) -> Tensor:
        """ids, cases: (stretch, position), -1 for padding. Returns (stretch, position, width)."""
        embedded = self.transformer.get_input_embeddings()(ids.clamp(min=0)) + self.case_embedding(cases.clamp(min=0))
        return self.transformer(inputs_embeds=embedded, attention_mask=ids >= 0).last_hidden_state

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...text import Words
from .base import Encoder
from .cache import StateCache
from .pieces import CASES, PieceCutter

PIECES_AT_ONCE = 32768
NAMES_CODE = re.compile("auto_map|_implementation")


class TransformerEncoder(Encoder):
    """A Hugging Face encoder. A word's state is the mean of its pieces'.

    Letter case is added to the input, since an uncased model could not otherwise tell names from nouns.
    Without `assets`, the pretrained model `name` is fetched; with them, the weights are left to be loaded.

    A `frozen` one learns only what letter case adds to its output. Once it has been put in training mode, it
    keeps the frozen part's output in the folder `cache`. So a pipeline that only predicts never goes there.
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
        depth: int | None = None,
        width: int | None = None,
        frozen: bool = False,
        cache: Path | None = None,
    ) -> None:
        from transformers import AutoConfig, AutoModel, AutoTokenizer  # Slow, and most pipelines never need it.

        super().__init__()
        dropouts = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": 0.0}
        if assets is None:
            config = AutoConfig.from_pretrained(name)
            config.update(dropouts)
            self.transformer = AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
            if depth and depth < config.num_hidden_layers:
                config.num_hidden_layers, whole = depth, self.transformer.state_dict()
                with torch.random.fork_rng(devices=[]):
                    self.transformer = AutoModel.from_config(config, dtype=torch.float32)
                self.transformer.load_state_dict(whole, strict=False)
            tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()
            assets = {"name": name, "config": config.to_diff_dict(), "tokenizer": tokenizer}
        else:
            config = AutoConfig.for_model(**_without_code(assets["config"]) | dropouts)
            if depth and depth < config.num_hidden_layers:
                raise ValueError(f"`depth` is {depth}, but the trained weights have {config.num_hidden_layers} layers.")
            self.transformer = AutoModel.from_config(config, dtype=torch.float32)
        self.transformer.pooler = None
        self.transformer.get_input_embeddings().requires_grad_(train_embeddings)
        self.case_embedding = nn.Embedding(CASES, self.transformer.get_input_embeddings().embedding_dim)
        nn.init.zeros_(self.case_embedding.weight)
        self.cutter = make_cutter(assets)
        self.width = width or config.hidden_size
        self.projection = nn.Linear(config.hidden_size, width) if width else nn.Identity()
        self.rate_scale = rate_scale
        self._assets = assets
        self.case_shift: nn.Parameter | None = None
        self.cache: StateCache | None = None
        self._cache_folder = cache
        if frozen:
            self.requires_grad_(False)
            self.projection.requires_grad_(True)
            self.case_shift = nn.Parameter(torch.zeros(CASES, config.hidden_size))
            self.register_load_state_dict_pre_hook(_accept_unfrozen)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if mode and self.case_shift is not None:
            self.transformer.eval()
            if self._cache_folder and self.cache is None:
                self.cache = StateCache(self._cache_folder, self.transformer, self.case_embedding)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"cache": None}

    def assets(self) -> dict[str, Any]:
        return self._assets

    def forward(self, texts: Sequence[Words]) -> list[Tensor]:
        return encode_words(self.cutter, self.read, self.case_embedding.weight.device, texts)

    def read(self, ids: Tensor, cases: Tensor) -> Tensor:
        """ids, cases: (stretch, position), -1 for padding. Returns (stretch, position, width)."""
        if self.case_shift is None:
            return self.projection(self._transform(ids, cases))
        transform = partial(self.cache.read, self._transform) if self.cache else self._transform
        return self.projection(transform(ids, cases) + nn.functional.embedding(cases.clamp(min=0), self.case_shift))

    def _transform(self, ids: Tensor, cases: Tensor) -> Tensor:
        embedded = self.transformer.get_input_embeddings()(ids.clamp(min=0)) + self.case_embedding(cases.clamp(min=0))
        mask = None if torch.compiler.is_exporting() else ids >= 0  # A compiled program reads one unpadded stretch.
        return self.transformer(inputs_embeds=embedded, attention_mask=mask).last_hidden_state


def _without_code(settings: Any) -> Any:
    """A stored config without the settings that make transformers fetch and run code, such as an attention kernel."""
    if not isinstance(settings, dict):
        return settings
    return {key: _without_code(value) for key, value in settings.items() if not NAMES_CODE.search(str(key))}


def _accept_unfrozen(encoder: TransformerEncoder, state: dict[str, Any], prefix: str, *_: Any) -> None:
    """Weights that were trained unfrozen can be fine-tuned frozen."""
    state.setdefault(prefix + "case_shift", encoder.case_shift)


def encode_words(
    cutter: PieceCutter, read: Callable[[Tensor, Tensor], Tensor], device: torch.device, texts: Sequence[Words]
) -> list[Tensor]:
    """One (word, width) tensor for each text. `read` is as in `TransformerEncoder`."""
    cut = [cutter(words) for words in texts]
    rows = [row for pieces in cut for row in torch.from_numpy(np.stack([pieces.ids, pieces.cases], axis=2))]
    padded = pad_sequence(rows, batch_first=True, padding_value=-1).to(device)
    # Each of the words' pieces, in order: its place in `padded`, and its word.
    members, row = [], 0
    for pieces in cut:
        stretch, position = np.divmod(pieces.members, pieces.ids.shape[1])
        members.append((row + stretch) * padded.shape[1] + position)
        row += len(pieces.ids)
    counts = np.concatenate([pieces.counts for pieces in cut])
    places, owners = np.concatenate(members), np.repeat(np.arange(len(counts)), counts)

    alone = device.type == "cpu" and not torch.is_grad_enabled()
    size = 1 if alone else max(1, PIECES_AT_ONCE // padded.shape[1])
    sums = None
    for first in range(0, len(padded), size):  # Only one pass's states are held at a time.
        states = read(*padded[first : first + size].unbind(2)).flatten(0, 1).float()
        offset = first * padded.shape[1]
        own = slice(*np.searchsorted(places, [offset, offset + len(states)]))
        place, owner = torch.from_numpy(np.stack([places[own] - offset, owners[own]])).to(device)
        sums = states.new_zeros(len(counts), states.shape[1]) if sums is None else sums
        sums.index_add_(0, owner, states.index_select(0, place))
    assert sums is not None
    return list(sums.div_(torch.from_numpy(counts).to(device)[:, None]).split([len(words) for words in texts]))

"""A frozen transformer's output, kept on disk."""

import hashlib
import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...files.writing import write_atomically


class StateCache:
    """One float16 file a stretch, named by a hash of its pieces, in a folder named by a hash of the weights."""

    def __init__(self, folder: Path, *modules: nn.Module) -> None:
        digest = hashlib.sha256()
        for tensor in nn.ModuleList(modules).state_dict().values():
            digest.update(tensor.cpu().contiguous().numpy())
        self.folder = folder / digest.hexdigest()[:16]

    def read(self, compute: Callable[[Tensor, Tensor], Tensor], ids: Tensor, cases: Tensor) -> Tensor:
        """What `compute(ids, cases)` gives, rounded alike whether or not it was in the cache."""
        rows = [row[row[:, 0] >= 0] for row in torch.stack([ids, cases], dim=2).cpu().numpy()]
        paths = [self.folder / f"{hashlib.sha256(row).hexdigest()[:32]}.npy" for row in rows]
        if missing := [i for i, path in enumerate(paths) if not path.exists()]:
            for i, states in zip(missing, compute(ids[missing], cases[missing]).half().cpu(), strict=True):
                buffer = io.BytesIO()
                np.save(buffer, states[: len(rows[i])].numpy())
                write_atomically(paths[i], buffer.getvalue())
        kept = pad_sequence([torch.from_numpy(np.load(path)) for path in paths], batch_first=True)
        return nn.functional.pad(kept, (0, 0, 0, ids.shape[1] - kept.shape[1])).to(ids.device).float()

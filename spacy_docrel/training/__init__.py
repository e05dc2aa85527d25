"""What a training config can name besides the model. Importing this registers it all."""

from . import augmenter, batchers, checkpoints, corpus, extras

__all__ = ["augmenter", "batchers", "checkpoints", "corpus", "extras"]

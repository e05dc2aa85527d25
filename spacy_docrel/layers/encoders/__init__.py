from .base import Context, Encoder
from .static import BiLSTMContext, CNNContext, StaticEncoder
from .thinc_adapter import ThincEncoder
from .transformer import TransformerEncoder

__all__ = ["BiLSTMContext", "CNNContext", "Context", "Encoder", "StaticEncoder", "ThincEncoder", "TransformerEncoder"]

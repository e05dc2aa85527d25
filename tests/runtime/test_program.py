from base64 import b64decode

import pytest
import torch
from torch import nn

from spacy_docrel.runtime import Program, compile_method


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        self.wide, self.narrow, self.unused = nn.Linear(128, 128), nn.Linear(128, 3), nn.Linear(2, 2)

    def apply_both(self, inputs):
        return self.narrow(self.wide(inputs).relu())


@pytest.fixture(scope="module")
def compiled():
    return compile_method(Layers(), "apply_both", [torch.zeros(5, 128)])


@pytest.mark.parametrize("rows", [1, 9])
def test_a_program_runs_any_weights_on_any_length(compiled, rows):
    layers, inputs = Layers(), torch.randn(rows, 128)
    torch.testing.assert_close(
        Program(compiled, layers.state_dict())(inputs), layers.apply_both(inputs), atol=0.02, rtol=0
    )


def test_a_program_holds_neither_weights_nor_file_paths(compiled):
    assert compiled["weights"] == ["narrow.bias", "narrow.weight", "wide.bias", "wide.integers", "wide.scales"]
    graph = b64decode(compiled["graph"])
    assert len(graph) < 3000 and b".py" not in graph

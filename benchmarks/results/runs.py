"""What is trained for docs/results.md."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.util import load_config
from thinc.api import Config

Block = dict[str, Any]

OUTPUT = Path("training/results")
RULES = "data/constraints.txt"
MINILM = {"@architectures": "spacy_docrel.TransformerEncoder.v1", "name": "sentence-transformers/all-MiniLM-L6-v2"}
ENCODERS: dict[str, Block] = {
    "MiniLM": MINILM,
    "bundled": MINILM | {"rate_scale": 0.1},
    "frozen MiniLM": MINILM | {"frozen": True, "cache": "training/cache"},
    "frozen MiniLM, BiLSTM": MINILM | {"frozen": True, "cache": "training/cache", "lstm_width": 64},
    "multilingual MiniLM": MINILM | {"name": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"},
    "word table": {"@architectures": "spacy_docrel.WordEncoder.v1", "width": 50, "rows": 20_000},
}
FROZEN = "frozen MiniLM, BiLSTM"
THRESHOLD, SOFTMAX = ({"@losses": f"spacy_docrel.{name}Loss.v1"} for name in ("Threshold", "Softmax"))


@dataclass(frozen=True)
class Run:
    name: str
    """The table, a slash, and the row."""
    corpus: str
    """A folder under data/, with a .spacy file or a folder for each of train, dev and test."""
    architecture: str
    """The name of its config."""
    encoder: str
    steps: int
    batch: int = 4
    rate: float = 0.002
    settings: Block = field(default_factory=dict)
    loss: Block = field(default_factory=THRESHOLD.copy)
    limit: int = 0
    """How many training documents to use, or 0 for all."""
    start_from: str | None = None
    language: str = "en"
    published: str = ""

    @property
    def folder(self) -> Path:
        return OUTPUT / self.name.replace(" ", "-").replace(",", "")

    def path(self, split: str) -> Path:
        folder = Path("data", self.corpus, split)
        return folder if folder.is_dir() else folder.with_suffix(".spacy")

    def config(self) -> Config:
        """The architecture of its own config, under one training schedule for all."""
        own, config = (load_config(f"configs/{name}.cfg") for name in (self.architecture, "finetune"))
        model = own["components"]["doc_relations"]["model"] | {"tagger": False} | self.settings
        model |= {"encoder": ENCODERS[self.encoder], "loss": self.loss}
        config["components"]["doc_relations"] |= {"model": model, "float32": True}
        config["nlp"]["lang"] = self.language
        config["paths"] |= {"train": str(self.path("train")), "dev": str(self.path("dev"))}
        config["paths"] |= {"checkpoints": str(self.folder), "start_from": self.start_from}
        config["corpora"]["train"] |= {"augmenter": None, "limit": self.limit}
        config["corpora"]["dev"]["limit"] = 5  # Only the last weights are used, so these scores choose nothing.
        training = config["training"]
        training |= {"max_steps": self.steps, "eval_frequency": self.steps // 4}
        training["before_update"]["every"] = self.steps // 4
        training["batcher"] = own["training"]["batcher"] | {"size": self.batch}
        training["optimizer"]["learn_rate"] |= {"initial_rate": self.rate, "warmup_steps": self.steps // 15}
        return config


def variant(run: Run, name: str, published: str = "", **settings: Any) -> Run:
    return replace(run, name=name, settings=run.settings | settings, published=published)


def redocred(name: str, architecture: str, published: str, rate: float = 0.002, **settings: Any) -> Run:
    settings = {"dropout": 0.1} | settings
    return Run(f"redocred/{name}", "redocred", architecture, FROZEN, 1500, 4, rate, settings, published=published)


SHORT_WALKS = {"iterations": 2, "normalise": True, "width": 128}
HYBRID, BILSTM, GAIN, EOG, LSR, GEDA, GCNN = DOCUMENT_MODELS = [
    redocred("Hybrid", "hybrid", ""),
    redocred("BiLSTM baseline", "bilinear", "51.1", rate=0.004, evidence="shared"),
    redocred("GAIN", "gain", "55.1"),
    redocred("EoG", "eog", "51.8", rate=0.004, **SHORT_WALKS | {"feature_width": 20, "width": 160}),
    redocred("LSR", "lsr", "54.2", rate=0.004),
    redocred("GEDA", "geda", "53.0", rate=0.004),
    redocred("GCNN", "gcnn", "51.6", pair_positions=False, width=96),
]
PARTS: dict[str, tuple[Run, dict[str, Block]]] = {
    "GAIN": (
        GAIN,
        {
            ", no mention graph": {"mention_graph": False},
            ", no path reasoning": {"path_reasoning": False},
            ", no document node": {"document_node": False},
        },
    ),
    "GEDA": (GEDA, {", no duality loss": {"duality_weight": 0.0}, ", no evidence loss": {"evidence_weight": 0.0}}),
    "LSR": (LSR, {", no path nodes": {"path_nodes": False}}),
}
ABLATIONS = [
    variant(replace(run, steps=800, batch=2, rate=0.003), f"ablations/{name}{without}", **settings)
    for name, (run, parts) in PARTS.items()
    for without, settings in ({"": {}} | parts).items()
]

CDR_EOG = Run("cdr/EoG", "cdr", "eog", FROZEN, 1200, 4, 0.003, SHORT_WALKS, SOFTMAX, published="63.6")
CDR = [
    CDR_EOG,
    variant(CDR_EOG, "cdr/EoG, Full", "57.7", variant="Full"),
    variant(CDR_EOG, "cdr/EoG, NoInf", "49.2", variant="NoInf"),
    variant(CDR_EOG, "cdr/EoG, Sent", "55.2", variant="Sent"),
    Run("cdr/GCNN", "cdr", "gcnn", "frozen MiniLM", 1200, 4, 0.003, {"width": 64}, SOFTMAX, published="58.6"),
    replace(CDR_EOG, name="cdr/LSR", architecture="lsr", settings={}, published="61.2"),
    Run(
        "cdr/Hybrid",
        "cdr",
        "hybrid",
        "bundled",
        900,
        4,
        0.0015,
        {"tagger": True},
        start_from="bundled",
        published="69.4 (ATLOP on SciBERT)",
    ),
]
CURVE = [
    Run(
        f"curve/{limit}, {start}",
        "cdr",
        "hybrid",
        encoder,
        steps,
        4,
        0.001,
        {"tagger": True},
        limit=limit,
        start_from=source,
    )
    for limit, steps in ((25, 50), (100, 100), (500, 300))
    for start, encoder, source in (("bundled", "bundled", "bundled"), ("plain", "MiniLM", None))
]

SMALL_GRAPH = {"width": 96, "graph_dropout": 0.2}
ROLES = SMALL_GRAPH | {"arguments": "roles", "dropout": 0.2, "width": 64, "sublayers": [2]}
DIALOGUES = Run("dialogre/GDPNet", "dialogre", "gdpnet", FROZEN, 1500, 4, 0.003, ROLES, published="64.9")
SENTENCES = SMALL_GRAPH | {"arguments": "markers", "ratio": 0.8, "dtw_weight": 0.0002}
OTHERS = [
    DIALOGUES,
    variant(DIALOGUES, "dialogre/No graph", "61.2", sublayers=[]),
    Run("other/SemEval, GDPNet", "semeval", "gdpnet", "MiniLM", 1100, 16, 0.001, SENTENCES, SOFTMAX),
    Run("other/BioRED, Hybrid", "biored", "hybrid", "MiniLM", 400, 2, 0.0007),
    Run("other/GDA, Hybrid", "gda", "hybrid", "MiniLM", 450, 2, 0.0007, published="83.9 (ATLOP on SciBERT)"),
    Run("other/CHR, Hybrid", "chr", "hybrid", "MiniLM", 450, 2, 0.0007, published="87.5 (GCNN)"),
    Run("other/JacRED, Hybrid", "jacred", "hybrid", "multilingual MiniLM", 500, 1, 0.0007, language="xx"),
]


def constrained(run: Run, name: str, method: str, **settings: Any) -> Run:
    loss = {"@losses": f"spacy_docrel.{method}Loss.v1", "loss": run.loss, "constraints": RULES}
    return replace(run, name=name, loss=loss | settings)


FURTHER = replace(
    HYBRID, name="constraints/Hybrid", steps=300, rate=0.0005, start_from=str(HYBRID.folder / "model-last")
)
CONSTRAINTS = [FURTHER, constrained(FURTHER, "constraints/Hybrid, multi-label loss", "Coherent", weight=10.0)]
for name in ("ACNN", "APCNN"):
    BAGS = Run(f"constraints/{name}", "bags", "bagattention", "word table", 600, 50, 0.004, {"variant": name}, SOFTMAX)
    CONSTRAINTS.append(BAGS)
    for method, weight in (("Coherent", 1.0), ("Semantic", 0.3)):
        options = {"weight": weight, "across_documents": True, "cardinality": "exclusion"}
        CONSTRAINTS.append(constrained(BAGS, f"{BAGS.name}, {method} loss", method, **options))

RUNS = [*DOCUMENT_MODELS, *ABLATIONS, *CDR, *CURVE, *OTHERS, *CONSTRAINTS]

"""Reading the chains that other components have found."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Span

from ..annotations.names import is_pronoun, trim

CLUSTER_PREFIX = "coref_clusters_"
CONJUNCTIONS = frozenset({"and", "or", "&"})
# In English, the head of a noun phrase is the last word before the first of these.
AFTER_HEAD = frozenset(", ( – — of in at from for with on by to who whom whose which that where".split())


def read_chains(doc: Doc) -> Iterator[list[Span]]:
    """The chains of coreferee and of `coref_clusters_*` span groups."""
    for name, group in doc.spans.items():
        if name.startswith(CLUSTER_PREFIX):
            yield [span for span in group if len(span)]
    for chain in (doc._.coref_chains if Doc.has_extension("coref_chains") else None) or ():
        if any(len(mention.token_indexes) > 1 for mention in chain):
            continue  # "Ada and Ben ... they"
        for mention in chain:
            # coreferee stores token indices, and prints each as "text(index)".
            index = mention.root_index
            if index >= len(doc) or mention.pretty_representation != f"{doc[index].text}({index})":
                raise ValueError(
                    "coreferee's chains no longer match this Doc's tokens. Merge or split tokens before "
                    "coreferee runs, or after doc_relations."
                )
        yield [doc[mention.root_index : mention.root_index + 1] for mention in chain]


class ChainResolver:
    """Tells which of a chain's spans are known mentions, and which are new references to their entity."""

    def __init__(self, mentions: Sequence[Span]) -> None:
        self._mentions = mentions
        self._starts = [span.start for span in mentions]
        by_length = sorted(range(len(mentions)), key=lambda i: len(mentions[i]))
        self._longest_at = {token: i for i in by_length for token in range(mentions[i].start, mentions[i].end)}

    def resolve(self, chain: Sequence[Span]) -> tuple[list[int], list[Span]]:
        """The indices of the mentions, and the references. Both are empty if the chain is about several things."""
        known, references = [], []
        for span in chain:
            bare = trim(span, opens_sentence=True)
            head = self._head(bare)
            if head is None:
                return [], []
            index = self._exact(span, bare)
            if index is None and not is_pronoun(bare.text):
                index = self._longest_at.get(head)
            if index is None:
                references.append(span.doc[span.start : head + 1])
            else:
                known.append(index)
        return known, references

    def _exact(self, *forms: Span) -> int | None:
        for form in forms:
            for index in range(bisect_left(self._starts, form.start), bisect_left(self._starts, form.start + 1)):
                if self._mentions[index].end == form.end:
                    return index
        return None

    def _head(self, span: Span) -> int | None:
        """The token that a phrase is about: "founder" in "the founder of Acme". None for a coordination."""
        outside = [token for token in span[1:] if token.i not in self._longest_at]
        head = next((token.i for token in outside if token.lower_ in AFTER_HEAD), span.end) - 1
        for token in outside:
            before, after = token.i - 1 - (token.nbor(-1).text == ","), token.i + 1
            if token.lower_ in CONJUNCTIONS and before in self._longest_at:
                in_list = all(t.text == "," for t in outside if t.i < token.i)
                if token.i <= head or (in_list and after in self._longest_at):
                    return None
        return head

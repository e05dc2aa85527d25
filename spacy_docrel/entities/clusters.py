from collections import defaultdict
from collections.abc import Iterable


class Clusters:
    """Disjoint sets of mention indices. Two sets whose traits (such as their `kb_id`) disagree never join."""

    def __init__(self) -> None:
        self._parents: list[int] = []
        self._traits: list[dict[str, str]] = []

    def add(self, **traits: str) -> int:
        self._parents.append(len(self._parents))
        self._traits.append({name: value for name, value in traits.items() if value})
        return self._parents[-1]

    def find(self, index: int) -> int:
        while self._parents[index] != index:
            self._parents[index] = self._parents[self._parents[index]]
            index = self._parents[index]
        return index

    def join(self, first: int, second: int) -> bool:
        """Returns whether the two are now in one set."""
        first, second = sorted((self.find(first), self.find(second)))
        ours, theirs = self._traits[first], self._traits[second]
        if any(ours.get(name, value) != value for name, value in theirs.items()):
            return False
        ours.update(theirs)
        self._parents[second] = first
        return True

    def join_any(self, index: int, candidates: Iterable[int]) -> bool:
        """Join the first candidate that allows it."""
        return any(self.join(index, candidate) for candidate in candidates)

    def sets(self) -> list[list[int]]:
        members = defaultdict(list)
        for index in range(len(self._parents)):
            members[self.find(index)].append(index)
        return list(members.values())

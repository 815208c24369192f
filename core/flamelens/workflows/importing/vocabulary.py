"""One spelling and one unit for each name, whichever file it comes from."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.readers.units import convert

LENGTH = "the coordinates"


class Vocabulary:
    """The first spelling and the first stated unit of a name become the study's."""

    def __init__(self, units: dict[str, str]) -> None:
        self.units = dict(units)
        self._stated: dict[str, set[str]] = defaultdict(set)
        self._unstated: dict[str, str] = {}

    def spelling(self, name: str, beside: Collection[str]) -> str:
        """Case tells names apart only where one file has both, as with T and t."""
        twins = [known for known in self.units if known.casefold() == name.casefold()]
        alone = sum(other.casefold() == name.casefold() for other in beside) == 1
        spelling = twins[0] if name not in self.units and len(twins) == 1 and alone else name
        self.units.setdefault(spelling, "")
        return spelling

    def converted(self, name: str, values: Floats, unit: str, file: str) -> Floats:
        if not unit:
            self._unstated.setdefault(name, file)
            return values
        self._stated[name].add(unit)
        self.units[name] = self.units.get(name) or unit
        try:
            return convert(values, unit, self.units[name])
        except FlamelensError as error:
            raise FlamelensError(
                f"{file}, {name}: {error}, which other cases have. Mend its header."
            ) from error

    def ambiguities(self) -> Iterator[str]:
        for name, file in self._unstated.items():
            if len(self._stated[name]) > 1:
                yield (
                    f"{file} gives no unit for {name}, and other files have "
                    f"{' and '.join(sorted(self._stated[name]))}. "
                    f"State it in the header, or with --unit {'x' if name == LENGTH else name}=UNIT."
                )

    def assumptions(self) -> Iterator[str]:
        for name, file in self._unstated.items():
            if self.units.get(name):
                yield f"No unit is given for {name} in {file}: taken as {self.units[name]}."

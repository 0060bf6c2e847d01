"""The parser contract: how a person is split into regions."""

from collections.abc import Collection, Sequence

import numpy as np

from reid_sdk.media.crops import Crops
from reid_sdk.plugin.component import Component


class Parser(Component):
    kind = "parser"

    @property
    def regions(self) -> Collection[str]:
        """The regions that it can really find. A query for any other is refused."""
        raise NotImplementedError("it does not declare its regions")

    def parse(self, crops: Crops) -> Sequence[np.ndarray] | np.ndarray:
        """For each crop, a 2-D map of `LABEL_IDS` that covers it, at any resolution."""
        raise NotImplementedError("it has no parse method")

    def side_files(self, path: str) -> Sequence[str]:
        """Files beside a picture that its parsing depends on. If they change, it is indexed again."""
        return ()

from .clocks import set_clock as set_clock
from .deciding import decide as decide
from .erasing import forget as forget
from .indexing import Indexer as Indexer
from .refresh import refresh_columns as refresh_columns
from .request import Request as Request
from .session import changing as changing
from .session import derive as derive

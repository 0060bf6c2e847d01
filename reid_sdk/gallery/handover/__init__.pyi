from .clip import Cut as Cut
from .report import report_of as report_of

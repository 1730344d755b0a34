"""Does a receiver's JSON Schema accept everything that a sender's allows?"""

from meshhub.analysis.schemas.comparison import TooManyComparisons, reasons_refused

__all__ = ["TooManyComparisons", "reasons_refused"]

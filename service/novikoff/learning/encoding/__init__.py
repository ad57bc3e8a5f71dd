"""From a dataset's cells to the features that a classifier sees."""

from novikoff.learning.encoding.table import MISSING_CATEGORY, Encoding
from novikoff.learning.encoding.words import Vocabulary

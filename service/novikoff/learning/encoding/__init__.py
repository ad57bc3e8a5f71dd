"""From a dataset's cells to the features that a classifier sees, by a list of terms."""

from novikoff.learning.encoding.encoding import Encoding
from novikoff.learning.encoding.inputs import Inputs

"""The query parameters that predict and scorings share."""

from novikoff.web.fields import CommaList, QueryFlag, QueryReal, QueryWhole, Text
from novikoff.web.schemas import Strict


class PredictionQuery(Strict):
    id_column = Text(
        "The column that names each row. By default the training file's, or else one with a name "
        "such as `id`. If it is empty, the rows have no ids."
    )
    label_index = QueryWhole("In a file that is matched by position: the label's.", least=0)
    drop = CommaList("In such a file: other columns to leave out. Names, or positions from 0.")
    missing = Text(
        "For a file or an array: `reject` refuses a missing number even if the run takes gaps.",
        choices=("mean", "reject"),
    )
    strict = QueryFlag(
        "Refuse the rows that would get a warning. A prediction's 422 lists up to 100 in `rows`."
    )
    top = QueryWhole("Give only this many of each row's likeliest labels.", least=1)
    min_probability = QueryReal(
        "Say which rows are `unsure`: those whose label is less probable.", least=0, most=1
    )

"""Small files that stand for much text, or for many rows."""

import gzip
import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

LIGATURE = "\ufdfa"
"""It normalizes to 18 characters."""

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def csv_of(*reviews):
    rows = (f"r{row},{review},{'ny'[row % 2]}\n" for row, review in enumerate(reviews))
    return ("id,review,label\n" + "".join(rows)).encode()


def gzipped(content):
    return gzip.compress(content, 6)


def letters(count, seed=0):
    return np.random.default_rng(seed).integers(97, 123, count, np.uint8).tobytes().decode()


def workbook(
    strings,
    count,
    cell='<c r="A{row}" t="s"><v>{string}</v></c>',
    after="",
    first="",
    sheet="Sheet",
):
    """Its rows take the strings in turn. `first` is more XML in row 2, and `after` below all."""
    texts = "".join(f"<si><t>{one}</t></si>" for one in ["review", "label", *strings])
    rows = ['<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>']
    for row in range(2, count + 2):
        text = cell.format(row=row, string=2 + row % len(strings)) + (first if row == 2 else "")
        rows.append(f'<row r="{row}">{text}<c r="B{row}"><v>{row % 2}</v></c></row>')
    members = {
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>'
        f'<sheet name="{sheet}" sheetId="1" r:id="rId1"/></sheets></workbook>',
        "_rels/.rels": _relation("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relation("worksheet", "worksheets/sheet1.xml"),
        "xl/sharedStrings.xml": f"<sst {_MAIN}>{texts}</sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet {_MAIN}><sheetData>{''.join(rows)}</sheetData>"
        f"{after}</worksheet>",
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def _relation(kind, target):
    relation = f'<Relationship Id="rId1" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
    return f"<Relationships>{relation}</Relationships>"


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **{"compression": "zstd"} | options)
    return file.getvalue()


def shared(strings, count):
    """An Arrow column whose rows take the strings in turn."""
    places = np.arange(count, dtype=np.int32) % len(strings)
    return pa.DictionaryArray.from_arrays(places, pa.array(strings))


def dictionary_parquet(strings, count):
    return parquet({"review": shared(strings, count), "label": np.arange(count) % 2})


def delta_parquet(start, count):
    """Each row's text is `start` and its number, and the file holds `start` about once."""
    pieces = [np.arange(at, min(at + 100, count)) for at in range(0, count, 100)]
    reviews = pa.chunked_array([[f"{start}{row}" for row in piece] for piece in pieces])
    return parquet(
        {"review": reviews, "label": np.arange(count) % 2},
        use_dictionary=False,
        column_encoding={"review": "DELTA_BYTE_ARRAY"},
    )


def sparse_arff(default, count, width=1):
    """A row that leaves an attribute out has its first value."""
    head = [f"@attribute {'review' + '_' * at} {{{default},other}}" for at in range(width)]
    rows = [f"{{{width} {'ny'[row % 2]}}}" for row in range(count)]
    return "\n".join(["@relation r", *head, "@attribute label {n,y}", "@data", *rows]).encode()


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()

"""Times a library's reading of the tables in some files, and prints JSON.

usage: peer_documents.py pandas|pymupdf|pdfplumber FILE...

Imports and the reading of files from disk are left out of the time.
"""

import gzip
import io
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path


def with_pandas() -> Callable[[bytes], int]:
    import pandas

    return lambda data: len(pandas.read_html(io.BytesIO(data), flavor="lxml"))


def with_pymupdf() -> Callable[[bytes], int]:
    import pymupdf

    return lambda data: sum(len([table.extract() for table in page.find_tables()]) for page in pymupdf.open(stream=data))


def with_pdfplumber() -> Callable[[bytes], int]:
    import pdfplumber

    return lambda data: sum(len(page.extract_tables()) for page in pdfplumber.open(io.BytesIO(data)).pages)


def main(library: str, paths: list[str]) -> None:
    read = {"pandas": with_pandas, "pymupdf": with_pymupdf, "pdfplumber": with_pdfplumber}[library]()
    files = [gzip.decompress(Path(p).read_bytes()) if p.endswith(".gz") else Path(p).read_bytes() for p in paths]
    report, sys.stdout = sys.stdout, sys.stderr  # The libraries print advice.
    times = []
    for _ in range(7 if library == "pandas" else 1):
        began = time.perf_counter()
        if sum(read(data) for data in files) == 0:
            sys.exit(f"{library} found no table")
        times.append(time.perf_counter() - began)
    json.dump({"peer": library, "median_s": sorted(times)[len(times) // 2]}, report)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])

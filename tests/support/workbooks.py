"""Workbooks, as a spreadsheet would save them."""

import io
import zipfile

from openpyxl import Workbook


def workbook(*rows, arrange=lambda sheet: None):
    """A cell is a value, or a value and its format. `arrange` may change the sheet before it is saved."""
    sheet = Workbook().active
    for number, row in enumerate(rows, 1):
        for column, given in enumerate(row, 1):
            value, number_format = given if isinstance(given, tuple) else (given, None)
            cell = sheet.cell(number, column, value)
            cell.number_format = number_format or cell.number_format
    arrange(sheet)
    sheet.parent.save(file := io.BytesIO())
    return file.getvalue()


def rewritten(data, old, new, compression=zipfile.ZIP_DEFLATED):
    """With one piece of its first sheet's XML replaced."""
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w", compression) as copy,
    ):
        for name in source.namelist():
            content = source.read(name)
            if name.endswith("sheet1.xml"):
                assert old in content
                content = content.replace(old, new)
            copy.writestr(name, content)
    return file.getvalue()

import pytest

from morpork.evaluation._reporting.tables import as_csv


@pytest.mark.parametrize(
    ("name", "content"),
    [("Zoe", b"name\r\nZoe\r\n"), ("Zo\u00eb", b"\xef\xbb\xbfname\r\nZo\xc3\xab\r\n")],
)
def test_a_csv_file_is_marked_as_utf8_where_excel_would_garble_it(name, content):
    assert as_csv([{"name": name}]) == content

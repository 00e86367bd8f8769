import pytest

from prsearch.model import Record
from prsearch.readers.decoding import HEAD_BYTES
from tests.readers.payloads import SHA, gh_pull, json_lines, read

WESTERN = "Café déjà vu: “naïve” größe – it’s 5 €\n"


def body_of(folder, body, encoding, before=""):
    saved = before + json_lines(gh_pull(body=body))
    return [item for item in read(folder, saved.encode(encoding)) if type(item) is Record][-1].body


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_unicode_in_any_form(tmp_path, encoding, mark):
    assert body_of(tmp_path, "Fix the 窯 🔥", encoding, mark) == "Fix the 窯 🔥"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", WESTERN),
        ("cp1252", "By José"),
        ("cp1252", "Correção da configuração, não é só isso"),
        ("cp1250", "Poprawiono błąd, który występował przy włączaniu"),
        ("mac_roman", "Die Größe für Änderungen prüfen, it’s naïve"),
        ("cp1251", "Исправлена ошибка при загрузке больших файлов в новой версии"),
        ("cp932", "大きなファイルを読み込むときの不具合を修正しました。"),
        ("gb18030", "修复了加载大文件时出现的错误，并且更新了相关的文档。"),
    ],
)
def test_legacy_code_pages_are_guessed(tmp_path, encoding, text):
    assert body_of(tmp_path, text, encoding) == text


def test_a_file_that_starts_as_ascii_is_utf8_whatever_it_quotes(tmp_path):
    before = json_lines(gh_pull(1, body="<meta charset=iso-8859-1>" + " " * HEAD_BYTES))
    assert body_of(tmp_path, WESTERN, "utf-8", before) == WESTERN


def test_one_stray_byte_costs_one_letter(tmp_path):
    saved = json_lines(gh_pull(title="Größe", body="caf?")).encode().replace(b"?", b"\xe9")
    record, notice = read(tmp_path, saved)
    assert (record.title, record.body) == ("Größe", "caf\ufffd")
    assert notice.text.startswith("1 of its characters")


def test_a_guessed_code_page_is_told(tmp_path):
    _, notice = read(tmp_path, json_lines(gh_pull(body=WESTERN)).encode("cp1252"))
    assert notice.source == "input"
    assert notice.text.startswith("it is not sound UTF-8, and was read as cp1252")


def test_late_bytes_that_do_not_fit_are_counted(tmp_path):
    start = json_lines(gh_pull(1, body=" " * HEAD_BYTES + "\ufffd")).encode()
    assert len(read(tmp_path, start)) == 1
    _, late, notice = read(tmp_path, start + json_lines(gh_pull(body="déjà vu")).encode("cp1252"))
    assert late.body == "d\ufffdj\ufffd vu"
    assert notice.text == "2 of its characters are not utf-8, and show as \ufffd"


@pytest.mark.parametrize(("end", "inside"), [("\n", "\r"), ("\r\n", "\r"), ("\r", " ")])
def test_a_lone_cr_ends_a_line_only_where_nothing_else_does(tmp_path, end, inside):
    head = [f"commit {SHA}", "Author: Ada <ada@example.com>", "Date:   Sat Apr 1 10:00:00 2023", ""]
    [record] = read(
        tmp_path, end.join([*head, "    Cool (#7)", "", f"    Glazes{inside}crack.", ""])
    )
    assert record.landing.message.split()[-2:] == ["Glazes", "crack."]

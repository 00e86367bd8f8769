import pytest

from prsearch.readers.decoding import decode, in_whole_lines, is_text

WESTERN = "Café déjà vu: “naïve” größe – it’s 5 €\n"


def text_of(data, size=1 << 16):
    return "".join(decode(data, (data[i : i + size] for i in range(0, len(data), size))))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_unicode_in_any_form_and_any_pieces(encoding, mark, end):
    text = "Fix the kiln 窯 🔥\nand the café\n"
    data = (mark + text.replace("\n", end)).encode(encoding)
    assert is_text(data)
    assert text_of(data) == text_of(data, size=1) == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", WESTERN),
        ("cp1252", "By José\n"),
        ("cp1252", "Correção da configuração, não é só isso\n"),
        ("cp1250", "Poprawiono błąd, który występował przy włączaniu\n"),
        ("mac_roman", "Die Größe für Änderungen prüfen, it’s naïve\n"),
        ("cp1251", "Исправлена ошибка при загрузке больших файлов в новой версии\n"),
        ("cp932", "大きなファイルを読み込むときの不具合を修正しました。\n"),
        ("gb18030", "修复了加载大文件时出现的错误，并且更新了相关的文档。\n"),
    ],
)
def test_legacy_code_pages_are_guessed(encoding, text):
    assert text_of(text.encode(encoding)) == text


def test_a_code_page_may_show_itself_late():
    text = "plain\n" * 50_000 + WESTERN
    assert text_of(text.encode("cp1252")) == text


def test_a_declared_code_page_is_used_only_when_the_text_is_not_utf8():
    page = '<meta content="text/html; charset=ISO-8859-7"><p>ναι'
    assert text_of(page.encode("iso8859-7")) == text_of(page.encode()) == page


@pytest.mark.parametrize("name", ["utf-8", "iso-8859-1", "zlib", "nonsense"])
def test_a_wrong_declaration_does_no_harm(name):
    page = f"<meta charset={name}>{WESTERN}"
    assert text_of(page.encode("cp1252")) == page


def test_a_stray_byte_does_not_spoil_utf8():
    assert text_of("窯の café ".encode() + b"caf\xe9") == "窯の café café"


def test_a_lone_cr_among_lines_is_kept():
    assert list(in_whole_lines([text_of(b"a\rb\r\nc"), "d\n\ne"])) == ["a\rb\n", "cd\n\n", "e"]

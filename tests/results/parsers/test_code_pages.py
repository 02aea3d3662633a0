import pytest

from results.parsers.document import Document
from results.parsers.reading import read


@pytest.mark.parametrize(
    ("labels", "page"),
    [
        *((word, "cp1252") for word in ("Hôte", "Größe", "Après", "Señal", "µs", "m³", "5 €")),
        ("Hôte|Größe|Après|Señal", "cp1252"),
        ("Mise à jour|Cœur|d’été|„Prüfung“|Intel® Core™", "cp1252"),
        ("Configuração|Não|¿Después?|Kjøring på vært", "cp1252"),
        *((word, "cp1250") for word in ("Pamięć", "Średnia", "Łódź", "Obciążenie|Część")),
        ("Paměť|Před|Zátěž", "cp1250"),
        *((words, "cp1251") for words in ("Хост|До|После", "До", "CPU|Память", "ДО|ПОСЛЕ ПАТЧА")),
        ("Процессор|Память", "cp866"),
        ("Datenträger|ausgeführt", "cp850"),
        ("内存性能|补丁之前", "gb18030"),
        ("메모리 성능|패치 전", "cp949"),
        ("記憶體效能|更新之前的測試", "cp950"),
        ("メモリ|パッチ適用前の性能", "cp932"),
    ],
)
def test_a_few_labels_settle_the_code_page(labels, page):
    rows = [f"{label},CPU Mark,9120" for label in labels.split("|")]
    text = "\n".join(["state,metric,value", *rows, *["Pre,Disk Mark,310"] * 40, ""])
    assert Document.from_bytes(text.encode(page)).text == text


def lone_label(word, page):
    return Document.from_bytes(f"state,metric,value\n{word},CPU Mark,9120\n".encode(page))


@pytest.mark.parametrize(
    ("word", "page"),
    [
        *((word, "cp1250") for word in ("Čas", "Počet", "Dzień", "Końcowy", "Měsíc", "Előtt")),
        *((word, "cp850") for word in ("Größe", "Hôte", "Après", "Före")),
        *((word, "cp1252") for word in ("Così", "Où", "Año", "Configurações", "“Hôte”")),
    ],
)
def test_where_a_letter_stands_tells_the_page_of_a_lone_word(word, page):
    assert word in lone_label(word, page).text


@pytest.mark.parametrize(
    ("word", "page"),
    [("Před", "cp1250"), ("Pamięci", "cp1250"), ("Não", "cp850"), ("内存", "gb18030")],
)
def test_a_lone_word_that_fits_several_pages_is_doubted(word, page):
    document = lone_label(word, page)
    shown = document.text.split("\n")[1].partition(",")[0]
    assert f"If '{shown}' is misspelt" in read(document).parsed.warnings[0]


@pytest.mark.parametrize(("word", "page"), [("Größe", "cp1252"), ("Před", "utf-8")])
def test_a_word_with_one_reading_is_not_doubted(word, page):
    assert read(lone_label(word, page)).parsed.warnings == ()

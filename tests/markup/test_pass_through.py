import json
import random
from pathlib import Path

import pytest

import tersely
from tersely.markup.plain import read_plain

FIRST = "The council closed the old bridge on Monday, after engineers found deep cracks in two supports."
LAST = "Local drivers will have to use the narrow ring road for several months, the mayor said on Tuesday."
# Model-written.
LANGUAGES = {
    "German": "Die alte Brücke bleibt bis Juni geschlossen, weil Ingenieure tiefe Risse gefunden haben.",
    "French": "Le vieux pont restera fermé jusqu'en juin, car des ingénieurs ont trouvé des fissures.",
    "Spanish": "El puente viejo no va a abrir antes de junio, y he visto que no has llegado a tiempo.",
    "Italian": "Il vecchio ponte resterà chiuso fino a giugno, come ha detto in aula il sindaco.",
    "Portuguese": "A ponte velha vai ficar fechada até junho, e as obras do porto começam no verão.",
    "Dutch": "De oude brug is in de winter dicht, want we hadden er last van en het was te gevaarlijk.",
    "Danish": "Vi er nødt til at lukke broen for at have tid til at reparere den her i byen.",
    "Polish": "To nie jest dobry most, a my i tak musimy po nim jeździć do pracy.",
    "Turkish": "Eski köprü, mühendisler derin çatlaklar bulduğu için hazirana kadar kapalı kalacak.",
    "Indonesian": "Jembatan tua itu akan ditutup sampai bulan Juni karena ada retakan yang dalam.",
    "Swahili": "Daraja la zamani litafungwa hadi mwezi wa sita kwa sababu wahandisi waliona nyufa.",
    "Vietnamese": "Cây cầu cũ sẽ đóng cửa đến tháng sáu vì các kỹ sư đã tìm thấy vết nứt.",
    "Russian": "Старый мост будет закрыт до июня, потому что инженеры нашли глубокие трещины.",
    "Greek": "Η παλιά γέφυρα θα μείνει κλειστή μέχρι τον Ιούνιο.",
    "Arabic": "سيبقى الجسر القديم مغلقا حتى يونيو، لأن المهندسين وجدوا شقوقا عميقة.",
    "Hindi": "पुराना पुल जून तक बंद रहेगा, क्योंकि इंजीनियरों को गहरी दरारें मिली हैं।",
    "Thai": "สะพานเก่าจะปิดจนถึงเดือนมิถุนายน เพราะวิศวกรพบรอยร้าว",
    "Chinese": "工程师发现了裂缝，旧桥将关闭到六月。\n请用 Google Maps 查看 Ring Road 的路线。",
    "Japanese": "古い橋は六月まで閉鎖されます。　技術者が深い亀裂を見つけました。",
    "Korean": "기술자들이 깊은 균열을 발견해서 오래된 다리는 6월까지 폐쇄됩니다.",
}
LISTINGS = [
    (
        "code",
        'def area(r):\n    """Return the area of it."""\n\n    # It is not a square.\n    return 3 * r**2',
    ),
    ("code", "for (int i = 0; i < n; i++) {\n\ttotal += weights[i];\n}"),
    ("code", "const total = items\n  .filter((item) => item.ok)\n  .length;"),
    ("code", "SELECT name, count(*)\nFROM bridges\nWHERE closed\nGROUP BY name;"),
    ("code", '{"name": "the old bridge", "note": "It was closed on Monday by the council."}'),
    ("code", "bridge:\n  name: harbour\n  open: false"),
    ("code", '<ul class="a">\n  <li>The old bridge is closed.</li>\n</ul>'),
    ("code", "$ make all\ngcc main.c"),
    ("code", "pip install --upgrade tersely"),
    ("code", "```\nThe old bridge is closed.\n\nIt will open in June.\n```"),
    (
        "log",
        "2024-01-05 10:00:01,120 ERROR The pump on the north side failed to start.\r\n[INFO] Retrying it.",
    ),
    ("log", "Jan  5 10:00:01 host sshd[22]: Connection closed by the remote host"),
    ("log", '10.0.0.1 - - [05/Jan/2024:10:00:01 +0000] "GET / HTTP/1.1" 200 12'),
    (
        "log",
        'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    go()\nKeyError: no such bridge',
    ),
    ("table", "| year | note |\n|---|---|\n| 2020 | a very bad year for the whole firm |"),
    ("table", "Name\tRole\tCity\nAnna\tsenior data engineer\tLeeds\nBob\tjunior manager\tNew York"),
    ("table", "year,city,total sales\n2020,New York,10\n2021,Los Angeles,20"),
    ("log", "java.io.IOException: The pipe is broken\n\tat org.x.Main.run(Main.java:12)"),
]
ENGLISH = [
    "uh-huh yeah i mean you know",
    "Rafael Nadal beats Novak Djokovic",
    "OK.",
    "Maria de la Cruz, Buenos Aires",
    "POLICE ARREST MAN OVER BRIDGE FIRE",
    "WARNING: Do not open the valve while the pump is running.",
    "[00:01:23] Anna: We never went back there.",
    "The Japanese word 東京 means eastern capital, and is written とうきょう by children.",
    "We set α = 0.5 and β = 2, and call fit(x) on the result.",
    "She called it a fait accompli, and left with a certain je ne sais quoi.",
    "The effect was large in the first of the groups\n(n=12, p=0.01, d=0.8)\nand small in the second.",
    "import duties rose sharply\nreturn tickets cost more",
    "if you want to come:",
    "Sales rose from 1,000 to 2,000,\nthen from 3,000 to 4,000,\nand last from 5,000 to 6,000.",
    "file(s) are copied first (slowly)",
    "See https://example.org/?a=1&b=2 or https://example.org/?c=3",
]


def passed(result):
    return [result.source[one.start : one.end] for one in result.sentences if one.flags == ["passed-through"]]


@pytest.mark.parametrize("markup", ["text", "markdown"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_another_language_comes_through_between_compressed_english(language, markup):
    foreign = LANGUAGES[language]
    limit = len(foreign.split()) + 22

    result = tersely.compress(f"{FIRST}\n\n{foreign}\n\n{LAST}", max_words=limit, markup=markup)

    assert f"\n\n{foreign}\n\n" in f"\n\n{result.compressed}\n\n" and "\n".join(passed(result)) == foreign
    assert result.flags == ["passed-through"] and limit - 2 <= result.kept_words <= limit


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\r\n\r\n"])
@pytest.mark.parametrize(("reason", "listing"), LISTINGS)
def test_code_and_logs_are_found_to_the_character(reason, listing, gap):
    text = gap.join([FIRST, listing, LAST])

    assert [(own, text[start:end]) for start, end, own in read_plain(text).verbatim] == [(reason, listing)]


@pytest.mark.parametrize("text", ENGLISH)
def test_english_is_not_passed_through(text):
    assert read_plain(text).verbatim == []


def test_a_short_line_goes_with_its_foreign_neighbour():
    text = f"Hallo Anna,\n\n{LANGUAGES['German']}\n\nViele Grüße\n"

    result = tersely.compress(text, rate=0.3)

    assert (result.compressed, result.budget_met, len(passed(result))) == (text, False, 3)


def test_a_listing_keeps_its_indentation_and_the_line_that_introduces_it():
    result = tersely.compress(f"{FIRST} Never run this:\n\n    rm -rf /var/data\n\n{LAST}", max_words=6)

    assert (result.compressed, result.budget_met) == ("Never run this:\n\n    rm -rf /var/data", True)


def test_prose_goes_only_if_that_meets_the_budget():
    foreign = LANGUAGES["German"]
    exact, short = (tersely.compress(f"{FIRST}\n\n{foreign}", max_words=limit) for limit in (13, 12))

    assert (exact.compressed, exact.budget_met) == (foreign, True)
    assert short.compressed.endswith(f".\n\n{foreign}") and not short.budget_met


def test_a_pretokenized_line_keeps_its_place_and_its_entry_of_the_budget():
    lines = ["The old bridge closed on Monday .", LANGUAGES["Russian"], "It will open again in June ."]

    result = tersely.compress("\n".join(lines), pretokenized=True, scope="sentence", max_words=[5, 12, 5])

    first, second, third = result.compressed.split("\n")
    assert (len(first.split()), second, len(third.split()), result.budget_met) == (5, lines[1], 5, True)


def test_passages_share_what_is_left():
    results = tersely.Compressor().compress_together([FIRST, LANGUAGES["German"], LAST], max_words=33)

    assert [result.flags for result in results] == [[], ["passed-through"], []]
    assert results[1].compressed == LANGUAGES["German"] and 31 <= sum(one.kept_words for one in results) <= 33


def test_a_sentence_under_evaluation_is_always_parsed():
    (document,) = tersely.Compressor()._parse([LANGUAGES["German"]], one_sentence=True)

    assert document.sentences and not document.verbatim


@pytest.mark.parametrize(
    "options", [{}, {"method": "random", "guards": False}, {"pretokenized": True}], ids=str
)
def test_spans_and_budgets_hold_in_mixed_text(options):
    compressor, chance = tersely.Compressor(**options), random.Random(0)
    pool = [FIRST, LAST, "- It rained.", "Run this:"] * 8 + [
        *LANGUAGES.values(),
        *(text for _, text in LISTINGS),
    ]
    for _ in range(25):
        text = "".join(chance.choice(pool) + chance.choice(["\n", "\n\n", "\r\n\r\n  "]) for _ in range(4))
        limit = chance.randint(1, len(text))

        result = compressor.compress(text, max_chars=limit)

        kept = "".join(text[start:end] for start, end in result.spans)
        assert "".join(kept.lower().split()) == "".join(result.compressed.lower().split())
        assert all(part in result.compressed for part in passed(result))
        assert result.budget_met == (len(result.compressed) <= limit)


def test_under_one_percent_of_transcribed_speech_is_passed_through():
    file = Path(__file__).parents[3] / "shared/data/clarke-lapata/broadcast-dev.jsonl"
    if not file.exists():
        pytest.skip("needs ../shared")
    texts = [json.loads(line)["text"].lower() for line in file.read_text().splitlines()]

    assert sum(bool(read_plain(text, True).verbatim) for text in texts) < 0.01 * len(texts)


@pytest.mark.parametrize("language", ["German", "Japanese"])
def test_a_foreign_line_between_english_ones_is_not_taken_for_part_of_their_paragraph(language):
    text = f"{FIRST}\n{LANGUAGES[language]}\n{LAST}"

    result = tersely.compress(text, rate=0.7)

    first, foreign, last = result.compressed.split("\n")
    assert foreign == LANGUAGES[language] and len(first + last) < len(FIRST + LAST)
    assert result.flags == ["passed-through"]


@pytest.mark.parametrize(
    "link",
    ["[very long setup guide](https://x.org/a_(b))", '![an old map](map.png "The map")', "[guide](a.md)"],
)
def test_a_link_in_plain_text_stays_or_goes_whole(link):
    text = f"Please read the {link} with great care before you start the very old server today."

    for words in range(3, len(text.split()), 2):
        compressed = tersely.compress(text, max_words=words).compressed
        assert link in compressed or not set("[]()") & set(compressed)

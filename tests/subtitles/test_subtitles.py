import re
from datetime import timedelta
from itertools import product

import pytest
import srt
import webvtt
from hypothesis import given, settings
from hypothesis import strategies as st

import tersely
from tersely.cli.main import main
from tersely.subtitles.fitting import Candidate, _charge, choose

SRT = """1
00:00:01,000 --> 00:00:03,500
<i>The old bridge, which was built
by the city in the last century,</i>

2
00:00:03,600 --> 00:00:06,000
will not open again on Monday
because of the <b>very</b> heavy rain.

3
00:00:07,000 --> 00:00:12,000
{\\an8}This one is  slow enough.

4
00:00:12,500 --> 00:00:15,500
- Did you really see the big red truck yesterday?
- [sighs] Yes, I did.

5
00:00:16,000 --> 00:00:16,300
♪ Row, row, row your boat ♪
"""
VTT = """WEBVTT - a title

NOTE This is a very long note that nobody is ever shown, and it stays.

STYLE
::cue(b) { color: red }

opening
00:01.000 --> 00:03.400 line:0 align:start
<v Ana>The very old firm Smith &amp; Sons has <00:02.000>finally closed its doors.</v>

NOTE between

00:04.000 --> 00:09.000
<c.loud>It is sad.</c>
"""
TAG = re.compile(r"<[^<>]*>|\{[^{}]*\}")


@pytest.fixture(scope="module")
def compressor():
    return tersely.Compressor()


def speed(text, seconds):
    return len(" ".join(TAG.sub("", text).split())) / seconds


def test_another_parser_finds_the_same_timings_and_tags_and_each_cue_fits_or_is_flagged(compressor):
    result = compressor.compress_subtitles(SRT)

    before, after = list(srt.parse(SRT)), list(srt.parse(result.compressed))
    assert [(cue.index, cue.start, cue.end) for cue in after] == [
        (cue.index, cue.start, cue.end) for cue in before
    ]
    assert [TAG.findall(cue.content) for cue in after] == [TAG.findall(cue.content) for cue in before]
    speeds = [speed(cue.content, (cue.end - cue.start).total_seconds()) for cue in after]
    assert speeds == pytest.approx([cue.cps for cue in result.cues])
    assert [own <= 17 for own in speeds] == [cue.budget_met for cue in result.cues] == [True] * 4 + [False]


def test_a_sentence_runs_across_cues_and_only_speech_is_cut(compressor):
    first, second, slow, dialogue, song = compressor.compress_subtitles(SRT).cues

    assert "bridge" in first.compressed and second.compressed.startswith("will not open")
    assert (slow.compressed, song.compressed) == (slow.source, song.source)
    assert re.fullmatch(r"- Did you .*\?\n- \[sighs\] .*I did\.", dialogue.compressed)


def test_webvtt_keeps_its_notes_styles_settings_and_entities(compressor):
    result = compressor.compress_subtitles(VTT)

    cue = result.cues[0]
    assert result.compressed == VTT.replace(cue.source, cue.compressed)
    assert cue.budget_met and len(cue.compressed) < len(cue.source)
    assert "Smith &amp; Sons" in cue.compressed and TAG.findall(cue.compressed) == TAG.findall(cue.source)
    timings = [
        [(one.start, one.end) for one in webvtt.from_string(text)] for text in (VTT, result.compressed)
    ]
    assert timings[0] == timings[1]


@pytest.mark.parametrize(
    "vary",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \n\n").rstrip(),
        lambda text: re.sub(r"(\d),(\d\d\d)", r"\1.\2", text).replace(" --> ", "-->"),
        lambda text: re.sub(r"(?m)^\d\n", "", text),
        lambda text: re.sub(r"(?m)^(\d)\n", r"\1\n\n", text) + "\n6\n\x1a",
        lambda text: re.sub(r"(?m)^00:", "\u200e00:", text),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_cues(compressor, vary):
    clean, varied = (compressor.compress_subtitles(text).cues for text in (SRT, vary(SRT)))

    assert [(cue.start, cue.end, cue.compressed.splitlines()) for cue in varied] == [
        (cue.start, cue.end, cue.compressed.splitlines()) for cue in clean
    ]


@pytest.mark.parametrize(
    "content, message",
    [
        ("Just some text.", "neither SRT nor WebVTT"),
        (SRT.replace("03,600 -->", "03,600 ->"), "Line 7 is no valid timing"),
        (SRT.replace("03,600 -->", "03,600 to"), "Line 7 is no valid timing"),
        (SRT.replace("03,600 -->", "03,600 >"), "Line 7 is no valid timing"),
        (SRT.replace("06,000\n", "06,000 "), "Line 7 is no valid timing"),
    ],
)
def test_what_is_no_subtitle_file_is_refused(compressor, content, message):
    with pytest.raises(tersely.InputError, match=message):
        compressor.compress_subtitles(content)


def test_empty_backward_and_foreign_cues_stay_as_they_are(compressor):
    content = (
        "1\n00:00:01,000 --> 00:00:02,000\n\n2\n00:00:05,000 --> 00:00:04,000\nThe very old man left.\n\n"
        "3\n00:00:09,000 --> 00:00:10,000\n今天的天气非常好，我们一起去公园散步，然后回家吃饭吧。\n"
    )

    result = compressor.compress_subtitles(content)

    assert result.compressed == content
    assert [cue.budget_met for cue in result.cues] == [True, False, False]


def hurried(compressor, *texts, webvtt=False):
    """The cues of a file in which each text is shown at 26 characters a second."""
    cues, clock = [], timedelta()
    for text in texts:
        cues.append(srt.Subtitle(None, clock, clock := clock + timedelta(seconds=speed(text, 26)), text))
    return compressor.compress_subtitles("WEBVTT\n\n" * webvtt + srt.compose(cues)).cues


ENGLISH = "He left very early this morning with his wife."


@pytest.mark.parametrize("line", ["Je ne sais pas du tout, mon vieux.", "我真的不知道那个老人想要什么。"])
def test_a_foreign_line_among_english_ones_stays_and_is_flagged(compressor, line):
    alone = hurried(compressor, "Well, I really don't know what the old man wants.", line, ENGLISH)
    (bilingual,) = hurried(compressor, f"{line}\n{ENGLISH}")

    assert [cue.flags for cue in alone] == [[], ["passed-through"], []]
    assert alone[1].compressed == line and len(alone[2].compressed) < len(ENGLISH)
    assert bilingual.compressed.startswith(f"{line}\nHe left") and bilingual.compressed != bilingual.source


def test_in_a_foreign_file_cues_too_short_to_tell_stay_too(compressor):
    texts = ["- No sé qué hacer con todo esto.", "- Come on, no me digas.", "- A ver, doctor."]

    assert [cue.compressed for cue in hurried(compressor, *texts)] == texts


def test_a_line_of_roll_up_captions_does_not_change_as_it_scrolls(compressor):
    lines = ["so today we are really going to talk", "about the very old bridges of the city"]
    texts = [lines[0], "\n".join(lines), lines[1]]

    assert [cue.compressed for cue in hurried(compressor, *texts)] == texts
    assert [cue.flags for cue in hurried(compressor, "Yes.", "Yes.")] == [[], []]


@pytest.mark.parametrize(
    "text, stays",
    [
        (f"John: Well, {ENGLISH.lower()}", "John: "),
        (f"JOSÉ (on radio): {ENGLISH}", "JOSÉ (on radio): "),
        (f"{{y:i}}Well, {ENGLISH.lower()}", "{y:i}"),
        ("Well, he left (door slams) very early today.", "left (door slams)"),
        ("Did you see the old red truck? - Yes, I really did see it.", "? - "),
        ("Well, the old man left\\Nvery early this morning, you know.", "left\\Nearly"),
        (f"# Row, row, row your little boat #\n{ENGLISH}", "# Row, row, row your little boat #"),
        (f"10:30 -> {ENGLISH}", "left"),
    ],
)
def test_what_is_not_speech_stays(compressor, text, stays):
    (cue,) = hurried(compressor, text)

    assert stays in cue.compressed and len(cue.compressed) < len(text)


@pytest.mark.parametrize("first, second", [("- ", "- "), ("<v Ana>", "<v Bo>")])
def test_each_speaker_keeps_a_word(compressor, first, second):
    (cue,) = hurried(
        compressor, f"{first}The old man left the house\n{second}very early, sadly.", webvtt=True
    )

    assert re.search(rf"\n{second}\w", cue.compressed)


def test_a_webvtt_cues_name_after_a_line_of_spaces_is_not_text(compressor):
    content = f"WEBVTT\n\n00:01.000 --> 00:03.000\n{ENGLISH}\n \nsecond\n00:04.000 --> 00:06.000\nHi.\n"

    assert [cue.source for cue in compressor.compress_subtitles(content).cues] == [ENGLISH, "Hi."]


@pytest.mark.parametrize("settings", [{"markup": "markdown"}, {"pretokenized": True}])
def test_settings_for_other_kinds_of_text_are_refused(settings):
    with pytest.raises(tersely.UsageError, match="their own markup"):
        tersely.Compressor(**settings).compress_subtitles(SRT)


SPEECH = (
    'The mayor, who was elected last year, said "we will not raise taxes" on Monday. Well, that was a '
    "<i>really big</i> surprise to the people (most of them farmers) of the small town. They had expected, "
    "after the long and very dry summer, a rise of 5 percent."
).split()


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    cuts=st.sets(st.integers(1, len(SPEECH) - 1), max_size=10),
    speeds=st.lists(st.integers(12, 40), min_size=11, max_size=11),
    method=st.sampled_from(["neural", "lead", "word-based", "markov-grammar"]),
)
def test_wherever_the_cues_are_cut_each_keeps_its_own_words_and_its_tags(cuts, speeds, method):
    edges = [0, *sorted(cuts), len(SPEECH)]
    cues, clock = [], timedelta()
    for start, end, cps in zip(edges, edges[1:], speeds, strict=False):
        text = " ".join(SPEECH[start:end])
        cues.append(
            srt.Subtitle(None, clock, clock := clock + timedelta(milliseconds=1000 * len(text) // cps), text)
        )

    result = tersely.Compressor(method=method).compress_subtitles(srt.compose(cues))

    for before, after, cue in zip(cues, srt.parse(result.compressed), result.cues, strict=True):
        assert (after.start, after.end, TAG.findall(after.content)) == (
            before.start,
            before.end,
            TAG.findall(before.content),
        )
        source, kept = (re.findall(r"\w+", TAG.sub("", one.content).lower()) for one in (before, after))
        remaining = iter(source)
        assert kept and all(word in remaining for word in kept)
        assert not TAG.sub("", after.content).startswith((",", ".", " "))
        assert cue.budget_met == (
            speed(after.content, (after.end - after.start).total_seconds()) <= 17 + 1e-9
        )


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.data())
def test_the_choice_over_sentences_equals_enumeration(data):
    pools, cue = [], 0
    for _ in range(data.draw(st.integers(1, 4))):
        first = cue + data.draw(st.integers(0, 1))
        cue = first + data.draw(st.integers(0, 2))
        lengths = st.fixed_dictionaries(dict.fromkeys(range(first, cue + 1), st.integers(0, 9)))
        rows = data.draw(st.lists(st.tuples(lengths, st.integers(-9, 0)), min_size=1, max_size=3))
        pools.append([Candidate([], dict(sorted(own.items())), value) for own, value in rows])
    rooms = data.draw(st.lists(st.integers(0, 9), min_size=cue + 1, max_size=cue + 1))

    def worth(chosen):
        used = [sum(one.lengths.get(at, 0) for one in chosen) for at in range(cue + 1)]
        return sum(one.value for one in chosen) - sum(map(_charge, used, rooms))

    assert worth(choose(pools, rooms)) == pytest.approx(max(map(worth, product(*pools))))


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["subtitles", *map(str, arguments)])
    return stop.value.code


def test_the_command_writes_the_file_and_lists_the_cues_that_stay_too_fast(tmp_path, capsys, compressor):
    source, target = tmp_path / "film.srt", tmp_path / "short.srt"
    source.write_text(SRT, encoding="utf-8")

    assert run(source, "-o", target) == 0

    assert target.read_text(encoding="utf-8") == compressor.compress_subtitles(SRT).compressed
    assert "Too fast: cue 5, at 00:00:16.000: 90.0 characters a second" in capsys.readouterr().err
    assert run(source, "-o", target) == run(source, "-o", tmp_path / "short.vtt") == 2


def test_a_foreign_file_in_utf_16_goes_to_a_folder_with_a_mark_and_a_count(tmp_path, capsys):
    content = "1\n00:00:01,000 --> 00:00:02,000\nIch habe heute leider keine Zeit für dich.\n"
    (tmp_path / "film.srt").write_text(content, encoding="utf-16")

    assert run(tmp_path / "film.srt", "-o", tmp_path / "short") == 0

    assert (tmp_path / "short/film.srt").read_text(encoding="utf-8") == "\ufeff" + content
    assert "other languages or roll-up captions: 1." in capsys.readouterr().err


def test_another_encoding_must_be_named(tmp_path, capsys):
    source, target = tmp_path / "film.srt", tmp_path / "short.srt"
    source.write_text("1\n00:00:01,000 --> 00:00:09,000\nThe café is open.\n", encoding="cp1252")

    assert run(source, "-o", target) == 1
    assert "--encoding" in capsys.readouterr().err
    assert run(source, "-o", target, "--encoding", "cp1252") == 0
    assert target.read_text(encoding="utf-8-sig") == source.read_text(encoding="cp1252")

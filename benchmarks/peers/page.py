"""The tables of docs/peers.md."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

import tersely
from benchmarks.peers import quality
from benchmarks.peers.environment import HERE, LINGUA, Environment
from benchmarks.peers.running import Outputs
from benchmarks.peers.systems import SYSTEMS
from tersely.errors import InputError
from tersely.evaluation.question_files import Paragraph
from tersely.evaluation.resampling import Estimate, Resampling


def _table(caption: str, columns: Sequence[str], rows: Mapping[str, Sequence[object]]) -> str:
    lines = [["System", *columns], ["---", *["---:"] * len(columns)]]
    lines += [[SYSTEMS[name].title, *map(str, cells)] for name, cells in rows.items()]
    return "\n".join([caption, "", *(f"| {' | '.join(line)} |" for line in lines)])


def _share(value: float, sign: str = "") -> str:
    return re.sub(r"\b0\.", ".", f"{value:{sign}.3f}")


def _interval(estimate: Estimate, column: int, sign: str = "") -> str:
    return "{} ({}, {})".format(*(_share(bound[column], sign) for bound in estimate))


def _rounded(value: float) -> str:
    """To three significant figures."""
    return f"{float(f'{value:.3g}'):,.10g}"


def _words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def budgets(paragraphs: Sequence[Paragraph], outputs: Mapping[str, Outputs]) -> str:
    rows = {}
    for name, own in outputs.items():
        asked, fitted = (quality.measure_lengths(paragraphs, own, way) for way in ("asked", "fitted"))
        rows[name] = [_share(asked["rate"]), f"{asked['error']:.1%}", asked["over"], f"{asked['worst']:.0%}"]
        rows[name] += [_share(fitted["rate"]), f"{fitted['error']:.1%}", fitted["over"]]
    columns = ["Asked: words kept", "Mean error", "Over budget", "Worst excess"]
    columns += ["Fitted: words kept", "Mean error", "Over budget"]
    return _table(f"{len(paragraphs)} paragraphs at rate {quality.RATE}.", columns, rows)


def answers(paragraphs: Sequence[Paragraph], outputs: Mapping[str, Outputs]) -> str:
    resampling, rows = Resampling(), {}
    scores = {name: quality.score_answers(paragraphs, own, "fitted") for name, own in outputs.items()}
    for name, own in scores.items():
        estimate, (lead, _) = resampling.estimate(own), resampling.compare(scores["ours"], own)
        leads = ["" if name == "ours" else _interval(lead, column, "+") for column in (0, 1)]
        asked = quality.score_answers(paragraphs, outputs[name], "asked").means()[0]
        rate = quality.measure_lengths(paragraphs, outputs[name], "fitted")["rate"]
        rows[name] = [_share(rate), _interval(estimate, 0), leads[0]]
        rows[name] += [_share(estimate.value[1]), leads[1], _share(asked)]
    columns = ["Words kept", "Answers kept", "Tersely's lead", "Content words kept", "Tersely's lead"]
    questions = sum(len(one.questions) for one in paragraphs)
    return _table(
        f"{questions} questions. In brackets, 95% bootstrap intervals over paragraphs.",
        [*columns, "Answers kept, as asked"],
        rows,
    )


def cases(given: Sequence[Mapping[str, Any]], outputs: Mapping[str, Outputs]) -> str:
    rates = quality.CASE_RATES
    return _table(
        f"{len(given)} cases at rates {', '.join(map(str, rates))}: {len(given) * len(rates)} outputs.",
        ["Cases damaged", "Outputs damaged", "Outputs over budget", "Outputs empty"],
        {name: list(quality.check_cases(given, own).values()) for name, own in outputs.items()},
    )


def costs(
    timings: Mapping[str, Mapping[str, Any]],
    sizes: Mapping[str, tuple[int, int]],
    paragraphs: Sequence[str],
    sample: Sequence[str],
    more: Sequence[str],
) -> str:
    rows = {}
    for name, own in timings.items():
        figures = [
            _words(sample) / own["sample"],
            own["sample"] / timings["ours"]["sample"],
            own["more"] and _words(more) / own["more"],
            own["cold"],
            1000 * median(own["warm"]),
            own["peak"] / 1e6,
            *(size / 1e6 for size in sizes[name]),
        ]
        rows[name] = ["" if figure is None else _rounded(figure) for figure in figures]
    caption = (
        f"The sample is {len(sample)} articles ({_words(sample):,} words), and the long run is the next "
        f"{len(more)} ({_words(more):,}). A call is one paragraph of about "
        f"{mean(len(text.split()) for text in paragraphs):.0f} words."
    )
    columns = ["Words/s, sample", "Time, against Tersely's", "Words/s, long run", "Cold call, s"]
    return _table(caption, [*columns, "Warm call, ms", "Peak memory, MB", "Packages, MB", "Models, MB"], rows)


def run(environment: Environment) -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["unnamed"]
    pins = dict(
        re.findall(
            r"^(\S+?) ?==(\S+)", (HERE / "pins.txt").read_text() + (HERE / "conda.txt").read_text(), re.M
        )
    )
    packages = ["llmlingua", "selective-context", "sumy", "transformers", "pytorch-cpu"]
    ours = tersely.Compressor().fingerprint()["neural"]
    lines = [
        f"Processor: {processor[0]}",
        f"Tersely {tersely.__version__}, with the model `{ours[:12]}`",
        "Packages: " + ", ".join(f"{name} {pins[name]}" for name in packages),
        *(f"`{model}` at `{commit[:12]}`" for model, commit in environment.revisions.items()),
    ]
    if LINGUA not in environment.revisions:
        lines.append("LLMLingua-2's own weights couldn't be fetched, so only its costs are given.")
    return "\n".join(f"- {line}" for line in lines)


def write(path: Path, tables: Mapping[str, str]) -> None:
    """Put each table between its two marks, and leave the prose alone."""
    text = path.read_text(encoding="utf-8")
    for name, table in tables.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        before, _, rest = text.partition(start)
        _, found, after = rest.partition(end)
        if not found:
            raise InputError(f"{path} has no place for a table. Put {start} and {end} in it.")
        text = f"{before}{start}\n{table}\n{end}{after}"
    path.write_text(text, encoding="utf-8")

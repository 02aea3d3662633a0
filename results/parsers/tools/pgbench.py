"""pgbench, PostgreSQL's own benchmark."""

import re
from collections.abc import Iterator

from results.parsers.document import Document
from results.parsers.metrics import Family, measurements
from results.parsers.model import ParsedFile, Run, Workload
from results.parsers.notices import Doubt, Notices
from results.parsers.parser import Parser, Tool
from results.parsers.printed import NUMBER, Printed, number_in, printed
from results.parsers.repetitions import perhaps_other_tests
from results.parsers.samples import timeline
from results.parsers.terminal import short_lines, unquoted
from results.parsers.texts import listed, mentions, whole_number

CATALOGUE = Family("pgbench", "database", "application").metrics(
    ("tps", "ops/s", "Transactions per second", "higher", "primary"),
    ("latency_mean", "s", "Latency, mean", "lower", "detail"),
    ("latency_stddev", "s", "Latency, standard deviation", "lower", "detail"),
    ("connection_time", "s", "Connection time", "lower", "detail"),
    ("failed_transactions", "count", "Failed transactions", "lower", "detail"),
)
_BANNER = r"pgbench \((\d[^\s,)]*)"
_RATE = re.compile(rf"^tps = {NUMBER} \(((?:in|ex)cluding \w+|without)[a-z ]+\)", re.M)
_PROGRESS = re.compile(rf"^progress: {NUMBER} s, {NUMBER} tps, lat {NUMBER} ms", re.M)
_CLIENT_ABORT = re.compile(r"\b[Cc]lient \d+ (?:script \d+ )?aborted\b")
_ABORT = re.compile(f"{_CLIENT_ABORT.pattern}|Run was aborted")
# What one run prints in this order. Its progress and errors may come anywhere before the rate.
_STAGES = (
    _BANNER, "transaction type:", "scaling factor:", "number of clients:",
    "number of transactions actually", "latency average", r"tps = \S+ \((?!excl)", "tps = ",
)  # fmt: skip
_STAGE = re.compile("|".join(f"(?P<stage{n}>{start})" for n, start in enumerate(_STAGES)))
_SUMMED_UP = len(_STAGES) - 2
_MARK = re.compile(rf"{_BANNER}|transaction type: .|{_RATE.pattern}|{_PROGRESS.pattern}")


def detect(document: Document) -> bool:
    head = document.head
    if not mentions(head, "pgbench (", "transaction type:", "tps = ", " tps, "):
        return False
    return any(map(_MARK.match, short_lines(unquoted(head))))


def parse(document: Document) -> ParsedFile:
    runs, notices = [], Notices()
    for number, output in enumerate(_outputs(short_lines(unquoted(document.text))), 1):
        rates = {kind: printed(rate) for rate, kind in _RATE.findall(output)}
        if _ABORT.search(output) or (rates and _ended_early(output, min(rates.values()).value)):
            notices.add("failed", f"Run {number} was aborted, and is left out.")
        elif rates:
            runs.append(_run(output, rates, str(number), notices))
        elif re.search(_MARK.pattern, output, re.M):
            notices.add("cut_short", f"Run {number} is cut short before its rate and is left out.")
    if not runs:
        cause = "It has no 'tps =' line."
        raise notices.refusal("This pgbench output holds no result.", "Run it again.", cause)
    throttled = [run for run in runs if "throttled" in run.facts]
    notices += perhaps_other_tests(throttled, 1.5, "pgbench does not print the rate that -R set.")
    return ParsedFile("pgbench", tuple(runs), tuple(notices))


def _outputs(lines: list[str]) -> Iterator[str]:
    output: list[str] = []
    reached, elapsed = -1, 0.0
    for line in lines:
        match, progress = _STAGE.match(line), _PROGRESS.match(line)
        stage = int((match.lastgroup or "").removeprefix("stage")) if match else None
        is_running = progress or line.startswith("starting vacuum") or _CLIENT_ABORT.search(line)
        if (
            (stage is not None and stage <= reached)
            or (is_running and reached >= _SUMMED_UP)
            or (progress and float(progress[1]) <= elapsed)
        ):
            yield "\n".join([*output, ""])
            output, reached, elapsed = [], -1, 0
        reached = reached if stage is None else stage
        elapsed = float(progress[1]) if progress else elapsed
        output.append(line)
    yield "\n".join(output)


def _text(output: str, label: str, value: str = r"(.+)\n") -> str:
    match = re.search(rf"^{label}(?::| =) {value}", output, re.M)
    return match[1] if match else ""


def _number(output: str, label: str, scale: float = 1) -> Printed | None:
    return number_in(output, rf"{label}(?::| =) {NUMBER}[\s/]", scale)


def _ended_early(output: str, rate: float) -> bool:
    """An aborted run prints a whole summary, and says so only on standard error."""
    done, planned, connecting, failed, skipped = (
        number.value if (number := _number(output, label)) else 0
        for label in (
            "number of transactions actually processed",
            "duration",
            "initial connection time",
            "number of failed transactions",
            "number of transactions skipped",
        )
    )
    if wanted := _text(output, "number of transactions actually processed", r"\d+/(\d{1,15})\n"):
        return done + failed + skipped < int(wanted)
    return not rate or 0 < done / rate < 0.9 * planned - connecting / 1000 - 0.5


def _run(output: str, rates: dict[str, Printed], key: str, notices: Notices) -> Run:
    values = {
        "tps": rates.get("excluding connections") or next(iter(rates.values())),
        "latency_mean": _number(output, "latency average", 1e-3),
        "latency_stddev": _number(output, "latency stddev", 1e-3),
        "connection_time": _number(output, "initial connection time", 1e-3),
        "failed_transactions": _number(output, "number of failed transactions"),
    }
    banner = re.search(f"^{_BANNER}", output, re.M)
    facts = {"tool_version": banner[1]} if banner else {}
    rate_in_doubt = Doubt(runs=(key,), metrics=("tps",))
    if "rate limit schedule lag" in output:
        facts["throttled"] = "yes"
        text = f"Run {key} was throttled with -R, so its rate is the one asked for, not a capacity."
        notices.add("remark", text, doubt=rate_in_doubt)
    if rates.keys() == {"including connections"}:
        text = f"Run {key} lacks the line with its rate without connecting, so it may be cut short."
        notices.add("cut_short", text, doubt=rate_in_doubt)
    shares = re.findall(rf"^- weight: \d+ \(targets {NUMBER}%", output, re.M)
    if "multiple scripts" in output and sum(map(float, shares)) < 99.5:
        notices.add("cut_short", f"Run {key} does not list all its scripts.")
    workload = _workload(output, "including reconnection" in rates, "throttled" in facts)
    rows = [tuple(map(float, row)) for row in _PROGRESS.findall(output)]
    start = rows[0][0] if rows and rows[0][0] > 1e9 else 0  # With --progress-timestamp.
    series = (
        *timeline(CATALOGUE["tps"], [(at - start, tps) for at, tps, _ in rows], workload),
        *timeline(
            CATALOGUE["latency_mean"],
            [(at - start, latency / 1000) for at, tps, latency in rows if tps],
            workload,
        ),
    )
    return Run(key, tuple(measurements(CATALOGUE, values, workload)), series, facts)


def _workload(output: str, reconnecting: bool, throttled: bool) -> Workload:
    def count(label: str) -> int | None:
        return whole_number(_text(output, label, r"(\d+)\s"))

    kind = _script(_text(output, "transaction type"))
    scripts = re.findall(r"^SQL script \d+: (.+)\n- weight: (\d+)", output, re.M)
    limit = re.search(r"^number of transactions above the (\S+ ms)", output, re.M)
    return Workload(
        threads=count("number of threads"),
        name=listed([kind, "reconnecting" * reconnecting, "throttled" * throttled]),
    ).having(
        clients=count("number of clients"),
        scale=count("scaling factor"),
        query_mode=_text(output, "query mode") or None,
        duration=count("duration"),
        test_count=count("number of transactions per client"),
        partitions=listed([_text(output, "partitions"), _text(output, "partition method")]) or 0,
        tries=_text(output, "maximum number of tries") or "1",
        latency_limit=limit[1] if limit else "none",
        scripts=listed(f"{_script(name)}@{weight}" for name, weight in scripts) or None,
    )


def _script(name: str) -> str:
    """Versions spell the built-in ones differently."""
    builtin = re.fullmatch(r"<builtin: (.*)>", name)
    return (builtin[1] if builtin else name).replace("SELECT only", "select only")


TOOLS = (Tool("pgbench", "pgbench", tuple(CATALOGUE.values())),)
PARSERS = (Parser("pgbench", "pgbench", 1, detect, parse),)

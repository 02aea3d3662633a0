"""`benchsite parse`: print what the parsers read, without a database."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from results.parsers.distinctions import distinctions
from results.parsers.document import Document
from results.parsers.errors import NeedsInput, ParseError
from results.parsers.model import Measurement, Run, Series, Workload
from results.parsers.reading import read


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="benchsite parse", description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument(
        "--answer", action="append", default=[], metavar="CODE=VALUE", help="settle a question"
    )
    options = parser.parse_args(arguments)
    answers = dict(answer.partition("=")[::2] for answer in options.answer)
    refused = False
    for name in options.files:
        line = describe(name, answers)
        refused |= "error" in line
        print(json.dumps(line))
    return int(refused)


def describe(name: str, answers: dict[str, str]) -> dict[str, Any]:
    try:
        parsed = read(Document.from_path(Path(name), answers)).parsed
    except NeedsInput as error:
        question = {"code": error.question.code, "choices": dict(error.question.choices)}
        return {"file": name, "error": str(error), "question": question}
    except ParseError as error:
        return {"file": name, "error": str(error)}
    except OSError as error:
        return {"file": name, "error": f"The file cannot be opened: {error.strerror}."}
    labels = _workload_labels(parsed.runs)
    runs = [_run(run, labels) for run in parsed.runs]
    return {"file": name, "tool": parsed.tool, "warnings": list(parsed.warnings), "runs": runs}


def _workload_labels(runs: Sequence[Run]) -> dict[Workload, str]:
    items = (one for run in runs for own in (run.measurements, run.series) for one in own)
    workloads = list(dict.fromkeys(one.workload for one in items if one.workload))
    texts = zip(workloads, distinctions(workloads), strict=True)
    return {workload: replace(workload, distinction=text).label for workload, text in texts}


def _run(run: Run, workload_labels: dict[Workload, str]) -> dict[str, Any]:
    cell = partial(_cell, workload_labels)
    return {
        "source": run.source or None,
        "labels": asdict(run.labels),
        "time": run.time.isoformat() if run.time else None,
        "generation": run.generation or None,
        "facts": {**run.system_facts, **run.facts},
        "measurements": [
            cell(one) | {"value": one.value, "bound": "lower" if one.lower_bound else None}
            for one in run.measurements
            if one.status == "ok"
        ],
        "missing": [cell(m) | {"status": m.status} for m in run.measurements if m.status != "ok"],
        "series": [
            cell(one) | {"points": len(one.values), "mean": float(one.values.mean())}
            for one in run.series
        ],
    }


def _cell(workload_labels: dict[Workload, str], item: Measurement | Series) -> dict[str, Any]:
    return {
        "metric": item.metric.key,
        "unit": item.metric.unit,
        "better": item.metric.better,
        "target": item.target or None,
        "workload": workload_labels[item.workload] if item.workload else None,
        "parameters": item.workload.parameters if item.workload else {},
        "doubted": item.doubted,
    }

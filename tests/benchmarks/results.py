"""Run the benchmarks of results.toml, and write docs/results.md and the README's headlines.

    DQCHAT_TEST_DATA=DIR python tests/benchmarks/results.py [NAME...]

Each result is kept in build/results as soon as it is known, so a run that is stopped goes on where it was.
One is run again once its command or the source has changed. With names, only those are run.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
KEPT = ROOT / "build" / "results"
SOURCE = ("checkpoints", "engine", "kb", "tui")
PLAN = tomllib.loads(Path(__file__).with_name("results.toml").read_text(encoding="utf-8"))
HEADLINES = re.compile(r"(?<=<!-- headlines -->\n).*?(?=<!-- end -->)", re.DOTALL)


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)


def kept(name):
    path = KEPT / f"{name}.json"
    result = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return result if result.get("command") == PLAN["benchmarks"][name]["command"] else None


def is_current(name):
    return (result := kept(name)) and git("diff", "--quiet", result["commit"], "--", *SOURCE).returncode == 0


def run(name):
    command = PLAN["benchmarks"][name]["command"]
    commit = git("rev-parse", "--short", "HEAD").stdout.strip()
    print(f"{name}: {command}", file=sys.stderr)
    data = str(Path(os.environ["DQCHAT_TEST_DATA"]).resolve())
    settings = os.environ | {"DATA": data, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output(command, shell=True, cwd=ROOT, env=settings, text=True)
    result = {"command": command, "commit": commit, "output": output.replace(data, "$DATA")}
    KEPT.mkdir(parents=True, exist_ok=True)
    (KEPT / f"{name}.json").write_text(json.dumps(result), encoding="utf-8")


def records_in(output):
    """Each line is a JSON record, or a list of them."""
    values = map(json.loads, output.splitlines())
    return [record for value in values for record in (value if isinstance(value, list) else [value])]


def fill(template, record):
    """A cell is empty where its record lacks a figure."""
    try:
        return template.format_map(record)
    except (KeyError, TypeError):
        return ""


def table(headings, rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in [headings, ["---"] * len(headings), *rows])


def grid(layout, records):
    """Each record fills one cell. Its row and column are found in `names`."""
    cells = {}
    for record in records:
        row, column = (layout["names"][fill(layout[axis], record)] for axis in ("row", "column"))
        lines = (fill(template, record) for template in layout["cell"])
        cells.setdefault(row, {})[column] = "<br>".join(filter(None, lines)).replace("None", "–")
    columns = list(next(iter(cells.values())))
    rows = [row for row in layout["names"].values() if row in cells]
    return table(["", *columns], [[row, *map(cells[row].get, columns)] for row in rows])


def figures(benchmark, output):
    """A `grid`, a table of the `columns`, or else the printed lines that it should `keep`."""
    if "grid" in benchmark:
        return grid(benchmark["grid"], records_in(output))
    if columns := benchmark.get("columns"):
        rows = [[fill(template, record) for template in columns.values()] for record in records_in(output)]
        return table(list(columns), rows)
    lines = [line.rstrip() for line in output.splitlines() if re.search(benchmark.get("keep", ""), line)]
    return "```text\n" + "\n".join(lines).strip() + "\n```"


def section(benchmark, result):
    parts = [
        f"## {benchmark['title']}",
        f"```sh\n{benchmark['command'].strip()}\n```",
        f"Split: {benchmark['split']}. Baseline: {benchmark['baseline']}. Commit: {result['commit']}.",
        figures(benchmark, result["output"]),
        benchmark.get("note", "").strip(),
    ]
    return "\n\n".join(filter(None, parts))


def headline(line):
    records = records_in(kept(line["benchmark"])["output"])
    return [line["work"], *(line[side].format(*records) for side in ("ours", "rival"))]


def write():
    if missing := [name for name in PLAN["benchmarks"] if not kept(name)]:
        sys.exit(f"The page is not written until these have run: {', '.join(missing)}")
    sections = [section(benchmark, kept(name)) for name, benchmark in PLAN["benchmarks"].items()]
    page = "\n\n".join([PLAN["introduction"].strip(), *sections]) + "\n"
    (ROOT / "docs" / "results.md").write_text(page, encoding="utf-8")
    lines = table(["", "dqchat", "For comparison"], map(headline, PLAN["headlines"])) + "\n"
    readme = ROOT / "README.md"
    readme.write_text(HEADLINES.sub(lambda _: lines, readme.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PLAN["benchmarks"]))
    names = parser.parse_args().names or list(PLAN["benchmarks"])
    if unknown := set(names) - PLAN["benchmarks"].keys():
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    if "DQCHAT_TEST_DATA" not in os.environ:
        parser.error("DQCHAT_TEST_DATA must name the folder of public corpora")
    for name in names:
        if not is_current(name):
            run(name)
    write()

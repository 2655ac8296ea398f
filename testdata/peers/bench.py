"""Runs elbow and its peers alternately, compares their results and prints the speed ratios.

This process loads no data, because a child process inherits its parent's peak resident set size.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

from cases import CASES, Case

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
REPOSITORY_ROOT = SCRIPT_DIRECTORY.parents[1]
SCRATCH_DIRECTORY = Path(os.environ["ELBOW_SCRATCH"]).resolve()

AVX2_ENVIRONMENT = {
    "ELBOW_KERNEL": "avx2",
    "OPENBLAS_CORETYPE": "Haswell",
    "FAISS_OPT_LEVEL": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="testdata/peers/run", description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help="any of: " + ", ".join(CASES))
    parser.add_argument("--mnist", type=Path, default=os.environ.get("ELBOW_MNIST"), help="directory of the four IDX files")
    parser.add_argument("--fashion", type=Path, help="directory of the four IDX files of Fashion-MNIST")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each program; the minimum time is reported (3)")
    parser.add_argument("--quick", action="store_true", help="one run on a tenth of the data, as a smoke test")
    parser.add_argument("--avx2", action="store_true", help="restrict both programs to AVX2")
    parser.add_argument("--keras", action="store_true", help="install Keras, for the convlstm case")
    args = parser.parse_args()
    if unknown := [name for name in args.cases if name not in CASES]:
        parser.error(f"unknown case {unknown[0]}: choose from {', '.join(CASES)}")
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    return args


class BenchmarkRunner:
    def __init__(self, args: argparse.Namespace):
        self.args = args
        self.thread_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.env = {name: value for name, value in os.environ.items() if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
        self.env |= {"OMP_NUM_THREADS": str(self.thread_count), "POLARS_MAX_THREADS": str(self.thread_count), "TF_CPP_MIN_LOG_LEVEL": "2", "CGO_ENABLED": "0"}
        if args.avx2:
            self.env |= AVX2_ENVIRONMENT
        self.elbow = SCRATCH_DIRECTORY / "elbow"
        SCRATCH_DIRECTORY.mkdir(parents=True, exist_ok=True)
        subprocess.run(["go", "build", "-o", self.elbow, "."], cwd=REPOSITORY_ROOT, env=self.env, check=True)

    def run_process(self, command: list, directory: Path) -> tuple[str, float, float]:
        """Runs command in directory. Returns its stdout, its wall time in seconds and its peak memory in MB."""
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=directory, env=self.env, stdout=subprocess.PIPE, text=True) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
        return output, seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6

    def prepare_input(self, name: str) -> Path:
        """Generates the input called name unless it is cached. Its directory is renamed atomically when complete."""
        directory = SCRATCH_DIRECTORY / ("quick" if self.args.quick else "full") / name
        if not directory.exists():
            temporary_directory = directory.with_suffix(".partial")
            temporary_directory.mkdir(parents=True, exist_ok=True)
            size_divisor = "10" if self.args.quick else "1"
            mnist = Path((self.args.fashion if name == "fashion" else self.args.mnist) or "").resolve()
            self.run_process([sys.executable, "-B", SCRIPT_DIRECTORY / "inputs.py", name, size_divisor, mnist], temporary_directory)
            temporary_directory.rename(directory)
        return directory

    def run_elbow(self, case: Case, directory: Path) -> tuple[dict, float, float]:
        output, seconds, memory = self.run_process([self.elbow, *case.command.split(), "--json"], directory)
        return json.loads(output), seconds, memory

    def run_peer(self, name: str, arguments: dict, directory: Path) -> dict:
        python = Path(os.environ["ELBOW_KERAS"]).resolve() / "bin/python" if name == "run_keras_convlstm" else sys.executable
        return json.loads(self.run_process([python, "-B", SCRIPT_DIRECTORY / "peers.py", name, json.dumps(arguments)], directory)[0])

    def measure_case(self, case: Case) -> tuple[float, float, float, bool]:
        """Returns the minimum seconds of elbow and of the peer, elbow's peak MB, and whether the results match."""
        directory = self.prepare_input(case.input_name)
        elbow_times, peer_times, peak_memories = [], [], []
        for _ in range(1 if self.args.quick else self.args.repeats):
            elbow_result, seconds, peak_memory = self.run_elbow(case, directory)
            peer = self.run_peer(case.peer, case.get_peer_arguments(elbow_result), directory)
            elbow_times.append(seconds)
            peer_times.append(peer["seconds"])
            peak_memories.append(peak_memory)
        if case.reference_peer:
            peer = self.run_peer(case.reference_peer, {}, directory)
        return min(elbow_times), min(peer_times), max(peak_memories), case.results_match(elbow_result, peer["result"])

    def get_skip_reason(self, case: Case) -> str:
        if case.input_name == "mnist" and not self.args.mnist:
            return "needs --mnist"
        if case.input_name == "fashion" and not self.args.fashion:
            return "needs --fashion"
        if case.peer == "run_keras_convlstm" and not self.args.keras:
            return "needs --keras"
        return ""


def get_processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    return next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())


def main() -> int:
    args = parse_arguments()
    runner = BenchmarkRunner(args)
    qualifiers = [", restricted to AVX2"] * args.avx2 + [", a tenth of the data"] * args.quick
    print(f"{get_processor_name()}, {runner.thread_count} threads{''.join(qualifiers)}.\n")
    print("| Row | Work | Peer | Peer (s) | elbow (s) | Ratio | Target | elbow peak (MB) | Answers |")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: | ---: | --- |", flush=True)
    failed = False
    for name in args.cases or CASES:
        case = CASES[name]
        if reason := runner.get_skip_reason(case):
            print(f"{name} {reason}", file=sys.stderr)
            continue
        target = case.target_ratio
        try:
            elbow_seconds, peer_seconds, memory, results_match = runner.measure_case(case)
        except subprocess.CalledProcessError as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
            continue
        failed |= not results_match
        ratio = peer_seconds / elbow_seconds
        target_suffix = " missed" if ratio < target and not args.quick else ""
        cells = [name, case.workload, case.peer_description, f"{peer_seconds:.2f}", f"{elbow_seconds:.2f}", f"{ratio:.1f}×"]
        cells += [f"{target:g}×{target_suffix}", f"{memory:.0f}", "agree" if results_match else "DIFFER"]
        print("| " + " | ".join(cells) + " |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

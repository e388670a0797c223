"""Imports go one way, and the light paths stay light."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "residlab"
SHARED = {"errors", "options", "table", "keys"}
# What each layer may import besides itself. Every other module is a front door, and may use all.
ALLOWED = {
    "errors": set(),
    "options": {"errors"},
    "table": {"options"},
    "keys": {"table"},
    "reading": SHARED,
    "analysis": SHARED,
    "rendering": SHARED | {"analysis"},
    "teaching": SHARED | {"reading", "analysis", "rendering"},
}
NOT_IN_ANALYSIS = {"matplotlib", "jinja2", "markupsafe", "pathlib", "io", "subprocess"}


def imported(layer):
    """Each name that the layer imports anywhere, inside functions too, with the file's name."""
    files = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    assert files
    for file in files:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((alias.name.split("."), file.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{file.name} has a relative import"
                yield from (([*node.module.split("."), a.name], file.name) for a in node.names)


@pytest.mark.parametrize("layer", ALLOWED)
def test_imports_go_one_way(layer):
    allowed = ALLOWED[layer] | {layer, "__version__"}
    ours = [(parts, file) for parts, file in imported(layer) if parts[0] == "residlab"]
    assert [(parts, file) for parts, file in ours if not allowed & set(parts[1:2])] == []


def test_only_the_quick_part_of_scipy_is_used():
    used = {".".join(parts[:2]) for parts, _ in imported("**/*") if parts[0] == "scipy"}
    assert used == {"scipy.special"}


def run_time_imports(node):
    """Those for type checkers alone are passed over."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from run_time_imports(child)


def test_no_modules_import_each_other():
    files = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): file
        for file in PACKAGE.rglob("*.py")
    }
    needs = {
        module: {
            name if name in files else name.rpartition(".")[0]
            for name in run_time_imports(ast.parse(file.read_bytes()))
        }
        for module, file in files.items()
    }
    order = list(graphlib.TopologicalSorter(needs).static_order())  # raises on a cycle
    assert order.index("residlab.table") < order.index("residlab.pipeline")


def test_analysis_neither_draws_nor_reads():
    assert [found for found in imported("analysis") if found[0][0] in NOT_IN_ANALYSIS] == []


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import residlab", "numpy pandas matplotlib jinja2"),
        (
            "from residlab.cli import main\n"
            "for line in ['--help', '--version', 'report --help', 'samples']: main(line.split())",
            "numpy pandas matplotlib jinja2",
        ),
        ("import residlab; residlab.metrics.mae([1], [2])", "pandas matplotlib jinja2"),
        (
            "from residlab import *\n"
            "diagnose(load_sample('delivery'), baseline=load_sample('delivery')).to_dict()",
            "matplotlib jinja2 scipy.stats",
        ),
    ],
)
def test_only_what_is_needed_is_loaded(code, absent):
    check = f"\nimport sys; assert not (found := set({absent.split()}) & set(sys.modules)), found"
    done = subprocess.run([sys.executable, "-c", code + check], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

import base64
import json
import subprocess
import sys
from pathlib import Path

NOTEBOOK = Path(__file__).parents[2] / "examples" / "fit-report-fix.ipynb"
# In a process of its own, as a kernel's client leaves an event loop and sockets behind.
EXECUTE = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], as_version=4)
nbclient.execute(notebook, timeout=120)
nbformat.write(notebook, "executed.ipynb")
"""


def test_the_example_notebook_finds_the_curve_and_fixes_it(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    subprocess.run([sys.executable, "-c", EXECUTE, NOTEBOOK], cwd=tmp_path, check=True)
    cells = json.loads((tmp_path / "executed.ipynb").read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    metrics, report, findings, fixed, slide, steered, influence = outputs

    assert "rmse" in "".join(metrics["data"]["text/html"])
    assert "<iframe" in "".join(report["data"]["text/html"])
    assert "curve" in "".join(report["data"]["text/plain"])
    assert "<td>curve</td>" in "".join(findings["data"]["text/html"])
    assert "better" in "".join(fixed["text"]).lower()
    assert "plain noise" in "".join(fixed["text"])
    assert base64.b64decode(slide["data"]["image/png"]).startswith(b"\x89PNG")
    assert "Fitted again without row 18" in "".join(steered["text"])
    assert "".join(influence["data"]["text/plain"]).splitlines()[2].startswith("18 ")

"""Tries the installed package: the README's Python, `spider eval`, and the page."""

import json
import re
import subprocess
import sysconfig
import urllib.request
from importlib.metadata import distribution
from pathlib import Path

README = Path(__file__).parents[1] / "README.md"
SPIDER = Path(sysconfig.get_path("scripts")) / "spider"

package = distribution("spider-gym")
assert {"LICENSE-MIT", "LICENSE-APACHE"} <= {file.name for file in package.files or []}
assert "# spider-gym" in (package.read_text("METADATA") or "")

examples = re.findall(r"```python\n(.*?)```", README.read_text("utf-8"), re.DOTALL)
assert examples
exec("\n".join(examples), {})

printed = subprocess.check_output([SPIDER, "eval", "--agent", "neural", "--deals", "1", "--json"])
assert [result["games"] for result in json.loads(printed)["results"]] == [1, 1, 1]

with subprocess.Popen([SPIDER, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
    try:
        assert server.stdout
        [address] = re.findall(r"http://[\d.:]+", server.stdout.readline().decode())
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"<title>" in direct.open(address).read()
    finally:
        server.terminate()
print("The wheel works.")

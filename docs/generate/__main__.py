import os
import tempfile
from pathlib import Path

from docs.generate import PAGES, page
from docs.generate.examples import with_real_output

for name in PAGES:
    (Path(__file__).parents[1] / name).write_text(page(name), "utf-8")

with tempfile.TemporaryDirectory() as folder:
    os.environ["MESHHUB_CACHE_DIR"] = str(Path(folder, "cache"))
    for file, text in with_real_output(Path(folder)).items():
        file.write_text(text, "utf-8")

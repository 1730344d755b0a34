from pathlib import Path

from docs.generate import PAGES, page

for name in PAGES:
    (Path(__file__).parents[1] / name).write_text(page(name), "utf-8")

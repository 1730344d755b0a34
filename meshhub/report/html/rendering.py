"""Fills the templates. All text is escaped, and the security policy admits only our stylesheet and script, by hash."""

import base64
import contextlib
import functools
import hashlib
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from meshhub.common import limits, text
from meshhub.common.version import VERSION
from meshhub.report.html import own_lists, waterfall
from meshhub.report.interfaces import interface_usage_words
from meshhub.report.links import Links, anchor, cause_anchor
from meshhub.report.standing import FAILING_SHARE, is_failing
from meshhub.report.text import bill, changes, explanations
from meshhub.report.text.failures import refusal_sentence
from meshhub.report.text.wording import amount

_HERE = Path(__file__).parent


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Caches compiled templates in `__pycache__`, since compiling takes longer than the rest of a small run."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with contextlib.suppress(OSError):  # the folder may be missing or read-only
                super().dump_bytecode(bucket)


@functools.cache
def _assets() -> tuple[str, str]:
    """The stylesheet and the script, each joined from its files in name order."""
    style, script = (
        "".join(path.read_text("utf-8") for path in sorted((_HERE / "assets").glob(pattern)))
        for pattern in ("*.css", "*.js")
    )
    return style, script


def security_policy(*, is_served: bool) -> str:
    """A served page may ask its own server for an opened row, and whether new inputs have arrived."""
    style, script = (base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in _assets())
    return (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
        f"base-uri 'none'; form-action '{'self' if is_served else 'none'}'"
    ) + "; connect-src 'self'" * is_served


def _shown(value: Any) -> Any:
    """Control characters are spelled out, since they would hide or reorder the text around them."""
    if value is None:
        return ""
    return text.printable(value) if type(value) is str and not value.isprintable() else value


@functools.cache
def _environment() -> jinja2.Environment:
    pattern = f"%s.{VERSION}-{jinja2.__version__}.{sys.implementation.cache_tag}.jinja"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_HERE / "templates", _HERE.parents[1] / "ui" / "templates"]),
        bytecode_cache=_CompiledTemplates(str(_HERE / "__pycache__"), pattern),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "usd": text.format_usd,
        "amount": amount,
        "sentence": changes.sentence,
        "refusal": refusal_sentence,
        "movement": changes.movement_words,
        "period": changes.period_words,
        "coincidences": changes.coincidences,
        "capitalize_first": lambda words: words if words.startswith("p95") else words[:1].upper() + words[1:],
        "figure_name": changes.FIGURE_NAMES.__getitem__,
        "percent": text.format_percent,
        "duration": lambda milliseconds: "–" if milliseconds is None else text.format_duration(milliseconds),
        "number": "{:,.0f}".format,
        "counted": functools.partial(text.counted, grouped=True),
        "without_ids": waterfall.without_ids,
        "first_sentence": lambda words: textwrap.shorten(re.split(r"(?<=\.)\s", words[:1000])[0], 200, placeholder="…"),
        "minute": lambda time: time[:16].replace("T", " "),
        "second": lambda time: time[:19].replace("T", " "),
    }
    environment.globals |= {
        "anchor": anchor,
        "cause_anchor": cause_anchor,
        "classes_of": waterfall.classes_of,
        "figures_of": waterfall.figures_of,
        "skew_of": waterfall.skew_of,
        "indented_levels": waterfall.INDENTED_LEVELS,
        "spell": changes.FIGURE_FORMATS,
        "interface_usage_words": interface_usage_words,
        "failed_by": own_lists.failed_by,
        "most_called": own_lists.most_called,
        "bill": bill,
        "explaining": explanations,
        "version": VERSION,
        "limits": limits,
        "is_failing": is_failing,
        "failing_share": FAILING_SHARE,
    }
    return environment


def load_templates() -> None:
    for path in (_HERE / "templates").iterdir():
        _environment().get_template(path.name)


def render(template: str, links: Links, **values: Any) -> Iterator[str]:
    style, script = map(Markup, _assets())
    policy = Markup(security_policy(is_served=links.token is not None))
    return (
        _environment().get_template(template).generate(values, links=links, style=style, script=script, policy=policy)
    )


def encoded(markup: str) -> bytes:
    """Encodes as UTF-8, escaping any half of a surrogate pair that a record's payload holds."""
    return markup.encode(errors="backslashreplace")

"""HTML from templates. Every value is escaped, and control codes are spelt out."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from tersely.viewing.edits import printable

# Notebooks typeset whatever lies between dollar signs or after a backslash, but not across tags.
_MATH = re.compile(r"[$\\]")


def render_page(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tersely.viewing"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["no_math"] = _no_math
    environment.filters["thousands"] = "{:,}".format
    return environment


def _shown(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _no_math(text: str) -> Markup:
    return Markup(_MATH.sub(r"<span>\g<0></span>", str(escape(printable(text)))))

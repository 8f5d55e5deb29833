"""MkDocs hooks: the README becomes the front page, and api.md is filled in from the code."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import typer
from mkdocs.structure.files import File, Files

from morpork._cli import app
from morpork._server.application import create_app
from morpork._server.roster import Roster
from morpork._server.store import Store
from morpork._server.workers import Workers

DOCS = Path(__file__).parent


def on_files(files: Files, config: Any) -> Files:
    readme = (DOCS.parent / "README.md").read_text("utf-8")
    files.append(File.generated(config, "README.md", content=readme.replace("](docs/", "](")))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.src_uri == "api.md":
        return markdown.replace("<!-- generated -->", "\n\n".join([*_modules(), *_commands(), *_routes()]))
    return markdown.replace("../README.md)", "README.md)")


def _modules() -> Iterator[str]:
    """What reference.md lists, which a test holds to the code. Only listed constructors are shown."""
    reference = (DOCS / "reference.md").read_text("utf-8")
    table = reference.partition("| Module | Names |")[2].partition("\n\n")[0]
    for modules, names in re.findall(r"^\| (`.*) \| (.*) \|$", table, re.MULTILINE):
        for module in re.findall(r"`(.+?)`", modules):
            yield f"::: {module}\n    options: {{members: false}}"
            for name, bracket in re.findall(r"`(\w+)(\(\))?`", names):
                options = f"heading_level: 3, merge_init_into_class: {bool(bracket)}"
                yield f"::: {module}.{name}\n    options: {{{options}}}"


def _commands() -> Iterator[str]:
    yield "## Commands"
    for name, command in typer.main.get_command(app).commands.items():
        yield f"### `morpork {name}`\n\n{command.help}"
        yield "\n".join(f"- `{flag.opts[0]}`: {flag.help}{_default(flag)}" for flag in command.params)


def _default(flag: Any) -> str:
    return "" if flag.default is None or flag.default is False else f" Default: `{flag.default}`."


def _routes() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder, "games"), 1, 1)) as store:
        described = create_app(store, Roster(["random"]), Workers()).openapi()

    def fields(title: str, message: Any) -> Iterator[str]:
        reference = message.get("content", {}).get("application/json", {}).get("schema", {}).get("$ref")
        if reference:
            schema = described["components"]["schemas"][reference.rpartition("/")[2]]
            yield f"**{title}.** {schema.get('description', '')}"
            yield _listed(schema["properties"])

    yield "## Routes"
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            yield f"### `{method.upper()} {path}`\n\n{route['description']}"
            if query := {each["name"]: each for each in route.get("parameters", []) if each["in"] == "query"}:
                yield f"**Query.**\n\n{_listed(query)}"
            yield from fields("Request", route.get("requestBody", {}))
            yield from fields("Reply", route["responses"][min(route["responses"])])


def _listed(fields: dict[str, Any]) -> str:
    return "\n".join(
        f"- `{name}`" + (f": {field['description']}" if "description" in field else "")
        for name, field in fields.items()
    )

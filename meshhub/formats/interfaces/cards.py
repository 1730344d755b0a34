"""Reads an agent card of A2A 0.3 or 1.0, or one with the fields of both, which the SDK serves to older clients.

A 1.0 card is a protobuf message, whose JSON leaves out every empty list. So no list is required.
"""

import re
from typing import Any

from meshhub.formats.interfaces.spelling import field_of, fields_at
from meshhub.model.interfaces import Card, Credentials, Skill, Transport
from meshhub.scanner.shapes import ANY, FLAG, TEXT, Maybe, Members, Shape

_TEXTS = Maybe([TEXT])
_SECURITY: dict[str, Shape] = {
    "security": Maybe([Members([TEXT])]),  # 0.3: the scopes, by the name of each scheme
    "securityRequirements": Maybe([{"schemes": Maybe(Members({"list": _TEXTS}))}]),  # 1.0
}
_SKILL: Shape = {"id": TEXT, "description": Maybe(TEXT), "inputModes": _TEXTS, "outputModes": _TEXTS, **_SECURITY}
_FLAGS = ("streaming", "pushNotifications", "stateTransitionHistory", "extendedAgentCard")
_CARD: Shape = {
    "name": Maybe(TEXT),
    "version": Maybe(TEXT),
    "skills": Maybe([_SKILL]),
    "defaultInputModes": _TEXTS,
    "defaultOutputModes": _TEXTS,
    "capabilities": Maybe(
        {**dict.fromkeys(_FLAGS, Maybe(FLAG)), "extensions": Maybe([{"uri": TEXT, "required": Maybe(FLAG)}])}
    ),
    "securitySchemes": Maybe(Members(ANY)),
    **_SECURITY,
    "supportedInterfaces": Maybe([{"protocolBinding": Maybe(TEXT), "protocolVersion": Maybe(TEXT)}]),  # 1.0
    "url": Maybe(TEXT),  # This field and those below it belong to 0.3.
    "protocolVersion": Maybe(TEXT),
    "preferredTransport": Maybe(TEXT),
    "additionalInterfaces": Maybe([{"transport": TEXT}]),
    "supportsAuthenticatedExtendedCard": Maybe(FLAG),
}
# Maps the field that holds a security scheme in 1.0 to the scheme's `type` in 0.3.
_SCHEME_TYPES = {
    "apiKeySecurityScheme": "apiKey",
    "httpAuthSecurityScheme": "http",
    "oauth2SecurityScheme": "oauth2",
    "openIdConnectSecurityScheme": "openIdConnect",
    "mtlsSecurityScheme": "mutualTLS",
}


def is_card(document: dict[str, Any]) -> bool:
    skills = document.get("skills")
    if field_of(document, "supportedInterfaces") or field_of(document, "defaultInputModes"):
        return True
    has_skills = isinstance(skills, list) and all(isinstance(each, dict) for each in skills)
    return has_skills and "name" in document and "tools" not in document


def read_card(document: dict[str, Any], path: str) -> tuple[str | None, str | None, Card]:
    """Returns the agent's name, its version and its card, with the skills in file order. Raises `ShapeError`."""
    fields = fields_at(path, document, _CARD)
    schemes = {
        name: _scheme_words(written, f"{path}.securitySchemes.{name}") or name
        for name, written in (fields["securitySchemes"] or {}).items()
    }
    stated = fields["capabilities"] or {}
    extensions = stated.get("extensions") or ()
    capabilities = {name for name in _FLAGS if stated.get(name)} | {f"extension {each['uri']}" for each in extensions}
    if fields["supportsAuthenticatedExtendedCard"]:
        capabilities.add("extendedAgentCard")
    card = Card(
        skills=[_skill(each, schemes) for each in fields["skills"] or ()],
        transports=_transports(fields),
        capabilities=sorted(capabilities),
        required_extensions=sorted({each["uri"] for each in extensions if each["required"]}),
        input_modes=_modes(fields["defaultInputModes"]),
        output_modes=_modes(fields["defaultOutputModes"]),
        credentials=_credentials(fields, schemes) or [[]],
    )
    return fields["name"], fields["version"], card


def _skill(fields: dict[str, Any], schemes: dict[str, str]) -> Skill:
    return Skill(
        name=fields["id"],
        description=fields["description"] or None,
        input_modes=_modes(fields["inputModes"]) or None,
        output_modes=_modes(fields["outputModes"]) or None,
        credentials=_credentials(fields, schemes) or None,
    )


def _modes(written: list[str] | None) -> list[str]:
    """Media types are the same in any letter case."""
    return sorted({mode.strip().lower() for mode in written or ()})


def _transports(fields: dict[str, Any]) -> list[Transport]:
    """Where a card names no binding or no version, the protocol's default holds."""
    offered = [
        (each["protocolBinding"], each["protocolVersion"] or "1.0") for each in fields["supportedInterfaces"] or ()
    ]
    if not offered:  # If the 1.0 list is there, the 0.3 fields only repeat a part of it.
        bindings = [fields["preferredTransport"], *(each["transport"] for each in fields["additionalInterfaces"] or ())]
        offered = [(binding, fields["protocolVersion"] or "0.3") for binding in bindings]
    return sorted({Transport((binding or "JSONRPC").upper(), _without_patch(version)) for binding, version in offered})


def _without_patch(version: str) -> str:
    """A2A's clients and servers agree on the major and the minor number alone."""
    return re.sub(r"^v?(\d+\.\d+)\.\d+$", r"\1", version)


def _credentials(fields: dict[str, Any], schemes: dict[str, str]) -> Credentials:
    """The ways to authenticate. A scheme is described by what a caller sends, since its name is only a label."""
    ways = [
        {name: scopes["list"] or () for name, scopes in (each["schemes"] or {}).items()}
        for each in fields["securityRequirements"] or ()
    ]
    needs = set()
    for way in ways or fields["security"] or ():
        named = [(schemes.get(name, name), scopes) for name, scopes in way.items()]
        scoped = {f"{scheme} scope {scope}" for scheme, scopes in named for scope in scopes}
        needs.add(tuple(sorted(scoped.union(scheme for scheme, _ in named))))
    return [list(each) for each in sorted(needs)]


def _scheme_words(written: Any, path: str) -> str:
    """Describes a security scheme, such as `http bearer` or `apiKey header x-api-key`."""
    wrapper = next((name for name in _SCHEME_TYPES if field_of(written, name) is not None), None)
    shape: Shape = dict.fromkeys(("type", "scheme", "in", "location", "name"), Maybe(TEXT))
    fields = fields_at(
        f"{path}.{wrapper}" if wrapper else path, field_of(written, wrapper) if wrapper else written, shape
    )
    details = (fields["scheme"], fields["in"] or fields["location"], fields["name"])
    kind = _SCHEME_TYPES[wrapper] if wrapper else fields["type"]
    return " ".join(filter(None, (kind, *(each and each.lower() for each in details))))

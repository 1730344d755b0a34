"""Writes pydantic.json: field types as Pydantic writes them, and which of samples.json it accepts for each.

Run in this folder: pip install 'pydantic[email]' && python pydantic_types.py
"""

import datetime
import decimal
import enum
import ipaddress
import json
import uuid
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, Field


class Colour(enum.StrEnum):
    A = "a"
    B = "b"


class Plain(BaseModel):
    a: float


class WithOptional(Plain):
    b: str | None = None


class Strict(Plain):
    model_config = ConfigDict(extra="forbid")


class Loose(Plain):
    model_config = ConfigDict(extra="allow")


class Card(BaseModel):
    kind: Literal["card"]
    last4: str = Field(min_length=4, max_length=4)


class Bank(BaseModel):
    kind: Literal["bank"]
    iban: str


class Tree(BaseModel):
    name: str
    children: list["Tree"]


TYPES = {
    "Any": Any,
    "None": None,
    "bool": bool,
    "str": str,
    "str, not empty": Annotated[str, Field(min_length=1)],
    "str, at most 10": Annotated[str, Field(max_length=10)],
    "str or None": str | None,
    "pattern": Annotated[str, Field(pattern="^[A-Z]{3}$")],
    "wider pattern": Annotated[str, Field(pattern=r"^\w+$")],
    "bytes": bytes,
    "SecretStr": pydantic.SecretStr,
    "EmailStr": pydantic.EmailStr,
    "AnyUrl": pydantic.AnyUrl,
    "HttpUrl": pydantic.HttpUrl,
    "UUID": uuid.UUID,
    "UUID4": pydantic.UUID4,
    "datetime": datetime.datetime,
    "date": datetime.date,
    "time": datetime.time,
    "timedelta": datetime.timedelta,
    "IPv4Address": ipaddress.IPv4Address,
    "IPvAnyAddress": pydantic.IPvAnyAddress,
    "Decimal": decimal.Decimal,
    "Decimal, 2 places": Annotated[decimal.Decimal, Field(max_digits=5, decimal_places=2)],
    "float": float,
    "PositiveFloat": pydantic.PositiveFloat,
    "share": Annotated[float, Field(ge=0, le=1)],
    "halves": Annotated[float, Field(multiple_of=0.5)],
    "int": int,
    "PositiveInt": pydantic.PositiveInt,
    "int, from 1": Annotated[int, Field(ge=1)],
    "int, 1 to 3": Annotated[int, Field(gt=0, lt=4)],
    "int, by 5": Annotated[int, Field(multiple_of=5)],
    "Literal": Literal["a"],
    "Literals": Literal[1, 2, 3],
    "mixed Literals": Literal["a", 1, None],
    "Enum": Colour,
    "str or int": str | int,
    "list": list,
    "list of str": list[str],
    "list, 1 to 2": Annotated[list[str], Field(min_length=1, max_length=2)],
    "list of float": list[float],
    "set of str": set[str],
    "set of Enum": set[Colour],
    "tuple": tuple[str, float],
    "tuple of two str": tuple[str, str],
    "tuple of any length": tuple[int, ...],
    "dict": dict,
    "dict of float": dict[str, float],
    "dict, not empty": Annotated[dict[str, float], Field(min_length=1)],
    "dict by Enum": dict[Colour, float],
    "dict by pattern": dict[Annotated[str, Field(pattern="^x-")], str],
    "dict by UUID": dict[uuid.UUID, float],
    "model": Plain,
    "model or None": Plain | None,
    "model, optional field": WithOptional,
    "model, extra forbidden": Strict,
    "model, extra allowed": Loose,
    "Card": Card,
    "discriminated union": Annotated[Card | Bank, Field(discriminator="kind")],
    "union of models": Bank | Card,
    "recursive": Tree,
    "JsonValue": pydantic.JsonValue,
}


def accepts(model, sample):
    try:
        model.model_validate_json(json.dumps({"field": sample}), strict=True)
    except pydantic.ValidationError:
        return False
    return True


if __name__ == "__main__":
    samples = json.loads(Path("samples.json").read_text())
    lines = []
    for name, annotation in TYPES.items():
        model = pydantic.create_model("Payload", field=(annotation, ...))
        accepted = [number for number, sample in enumerate(samples) if accepts(model, sample)]
        lines.append(json.dumps({"name": name, "schema": model.model_json_schema(), "accepts": accepted}))
    listed = ",\n".join(lines)
    Path("pydantic.json").write_text(f'{{"writer": "Pydantic {pydantic.VERSION}", "types": [\n{listed}\n]}}\n')

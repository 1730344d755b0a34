"""A made-up CRM in two releases, as a server of FastMCP or of the `mcp` SDK. `RELEASE` and `WRITER` choose."""

import os
from typing import Annotated, Literal

from pydantic import BaseModel, Field

RELEASE = os.environ["RELEASE"]

if os.environ["WRITER"] == "fastmcp":
    from fastmcp import FastMCP as Server
else:
    from mcp.server.mcpserver import MCPServer as Server

mcp = Server("crm", version=RELEASE)
READS = {"readOnlyHint": True}


class Address(BaseModel):
    street: str
    country: Annotated[str, Field(pattern="^[A-Z]{2}$")]


@mcp.tool()
def ping() -> str:
    """Says that the server is up."""


if RELEASE == "1.4.0":

    class Customer(BaseModel):
        name: str
        address: Address | None = None

    class Balance(BaseModel):
        amount: float

    @mcp.tool(annotations=READS)
    def get_customer(id: str) -> Customer:
        """Finds one customer."""

    @mcp.tool(annotations=READS)
    def get_balance(id: str) -> Balance:
        """What a customer owes."""

    @mcp.tool(annotations=READS)
    def search(text: str, order: Literal["name", "newest"] = "name") -> list[Customer]:
        """Finds customers."""

    @mcp.tool(annotations=READS)
    def read_notes(id: str, newest_first: bool = False) -> list[str]:
        """The notes on a customer."""

    @mcp.tool()
    def send_fax(id: str) -> None:
        """Sends a fax."""

else:

    class Customer(BaseModel):
        name: str
        address: Address | None = None
        tier: int = 0

    class Balance(BaseModel):
        amount: float | None

    @mcp.tool(annotations=READS)
    def get_customer(id: str, region: str) -> Customer:
        """Finds one customer."""

    @mcp.tool(annotations=READS)
    def get_balance(id: str) -> Balance:
        """What a customer owes."""

    @mcp.tool(annotations=READS)
    def search(text: str, order: Literal["name", "newest", "tier"] = "name", limit: int = 20) -> list[Customer]:
        """Finds customers by any part of their name."""

    @mcp.tool()
    def read_notes(id: str) -> list[str]:
        """The notes on a customer."""

    @mcp.tool()
    def move(id: str, address: Address) -> None:
        """Gives a customer a new address."""


if __name__ == "__main__":
    mcp.run()

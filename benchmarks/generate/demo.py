"""The demo: a made-up outdoor shop, small enough to keep in git, in which every finding has something to find."""

from dataclasses import replace
from pathlib import Path

from benchmarks.generate.folder import add_to_hub, write_hub
from benchmarks.generate.mesh import (
    LARGE,
    MEDIUM,
    QUICK,
    SMALL,
    Agent,
    Application,
    EvalRun,
    Foreign,
    Incident,
    Mcp,
    Mesh,
    Release,
    Remote,
    Router,
    Tool,
    Workflow,
)

_EXPORT_BYTES = 1_840_000
_STOREFRONT_BYTES = 850_000
_WEEKS = 2

_CATALOG_MCP = Mcp("catalog-mcp-server", "catalog")
_ASK_BILLING = Tool("ask-billing-tool", 0.8, Remote("billing", "invoice-workflow"))
_ASK_ORDERS = Tool("ask-orders-tool", 0.8, Remote("orders", "order-status-workflow"))
_TRACK = Remote("shipping", "tracking-workflow", timeout_share=0.6, timeout_days=range(3, 5))

_TRIAGE = Workflow(
    "triage-workflow",
    (
        Agent("delivery-agent", QUICK, (_ASK_ORDERS,), failure_share=0.03),
        Agent("invoice-agent", MEDIUM, (_ASK_BILLING,)),
        Agent("product-agent", SMALL, (Tool("lookup-sku-tool", 0.8, _CATALOG_MCP),)),
    ),
    ("Where is my order?", "I was charged twice.", "Is this tent waterproof?"),
    Router("intent-router", common_inputs=9, common_share=0.9, noise=0.02),
    child=Workflow(
        "escalation-workflow",
        (Agent("goodwill-agent", LARGE, (Tool("request-refund-tool", 0.9, Remote("billing", "refund-workflow")),)),),
        ("The customer has written three times about this.",),
    ),
    child_share=0.1,
    traffic=14,
)
_SUPPORT_CASES = ("late-parcel", "double-charge", "size-advice", "angry-customer", "two-questions", "in-german")
_SUPPORT = Application(
    "support-desk",
    (_TRIAGE,),
    (Release("3.4.0"),),
    (EvalRun(_TRIAGE.name, 12, _SUPPORT_CASES),),
    channel_roles=("support-leads",),
)

_BILLING_CASES = ("full-refund", "partial-refund", "gift-card", "past-30-days", "split-payment")
_PAY_OUT = Tool("pay-out-tool", 0.8, Remote("payments-gateway", "payout-workflow"))
_BILLING = Application(
    "billing",
    (
        Workflow(
            "invoice-workflow",
            (Agent("ledger-agent", MEDIUM, (Tool("read-ledger-tool", 0.9),), failure_share=0.05),),
            ("Explain the charges on this invoice.",),
            is_exported=True,
        ),
        Workflow(
            "refund-workflow",
            (Agent("refund-agent", LARGE, (_PAY_OUT,)),),
            ("Refund the returned boots.", "Refund the shipping fee."),
            traffic=1.5,
            pause_share=0.5,
            is_exported=True,
        ),
    ),
    (Release("1.9.0"), Release("1.10.0", day=10, now_requires={"invoice-workflow": "accountRegion"})),
    (EvalRun("refund-workflow", 4, _BILLING_CASES), EvalRun("refund-workflow", 11, _BILLING_CASES)),
    channel_roles=("refund-approvers", "finance"),
)

_ORDERS = Application(
    "orders",
    (
        Workflow(
            "order-status-workflow",
            (
                Agent("status-agent", QUICK, (Tool("track-parcel-tool", 0.9, _TRACK),)),
                Agent(
                    "change-agent",
                    MEDIUM,
                    (
                        Tool("check-stock-tool", 0.7, _CATALOG_MCP),
                        Tool("credit-tool", 0.4, Remote("billing", "refund-workflow", is_declared=False)),
                    ),
                    failure_share=0.1,
                ),
            ),
            ("Has order 88213 left the warehouse?", "Swap the jacket for a size L."),
            Router("order-router", common_inputs=4, common_share=0.8, noise=0.25),
            traffic=4,
            is_exported=True,
        ),
    ),
    (Release("2.2.1"), Release("2.2.1", day=9, has_snapshot=False, edit="a setting changed in production")),
    (EvalRun("order-status-workflow", 7, ("in-transit", "not-packed", "change-size", "unknown-order")),),
    clock_skew_ms=6,
    incidents=(Incident(from_day=9, model=LARGE),),
)

_SHIPPING_CASES = ("on-time", "held-at-customs", "lost-parcel", "two-parcels", "wrong-address")
_CARRIER_TOOLS = (
    Tool("ask-carrier-tool", 0.6, Foreign("carrier-client"), fee_usd=0.002),
    Tool("geocode-tool", 0.3, Mcp("maps-mcp-server")),
    Tool("suggest-replacement-tool", 0, Remote("catalog", "recommendation-workflow")),
)
_SHIPPING = Application(
    "shipping",
    (
        Workflow(
            "tracking-workflow",
            (Agent("tracking-agent", SMALL, _CARRIER_TOOLS, failure_share=0.1),),
            ("Where is parcel 00340434?",),
            is_exported=True,
        ),
    ),
    (Release("0.8.0"), Release("0.8.1", day=11, has_snapshot=False)),
    (
        EvalRun("tracking-workflow", 3, _SHIPPING_CASES),
        EvalRun("tracking-workflow", 12, _SHIPPING_CASES, unstable=("held-at-customs", "two-parcels")),
    ),
    channel_roles=("warehouse",),
    incidents=(Incident(from_day=7, until_day=11, outage_share=1),),
)

_CATALOG = Application(
    "catalog",
    (
        Workflow(
            "recommendation-workflow",
            (Agent("gear-agent", LARGE, (Tool("web-search-tool", 0.5, fee_usd=0.005),)),),
            ("Which sleeping bag for Lapland in March?",),
            traffic=1.5,
            is_exported=True,
        ),
    ),
    (Release("5.0.2"),),
    mcp_exports=("lookup-sku-tool", "check-stock-tool", "price-history-tool"),
)

_QUOTE_TOOLS = (Tool("bulk-price-tool", 1, _CATALOG_MCP), _ASK_ORDERS)
_WHOLESALE = Application(
    "wholesale",
    (Workflow("quote-workflow", (Agent("quote-agent", MEDIUM, _QUOTE_TOOLS),), ("Quote 200 head torches.",)),),
    (Release("0.3.0"),),
)

_PAYOUT = Workflow("payout-workflow", (Agent("payout-agent", SMALL),), ("Pay this refund out.",))
_PAYMENTS = Application("payments-gateway", (_PAYOUT,), (Release("7.1.0"),), saves_files=False)

DEMO = Mesh(
    (_SUPPORT, _BILLING, _ORDERS, _SHIPPING, _CATALOG, _WHOLESALE, _PAYMENTS),
    tenants=("shop-de", "shop-uk", "shop-se", "shop-ch"),
)

# The shop's assistant calls no other application. It has the traffic that a comparison of two groups needs.
_STOREFRONT = Application(
    "storefront",
    (
        Workflow(
            "shopping-workflow",
            (Agent("shopping-agent", SMALL, cached_share=0.8),),
            ("Do you have this jacket in green?",),
            traffic=1,
        ),
    ),
    (Release("2.3.0"), Release("2.4.0", day=10, share=0.2)),
    incidents=(
        Incident(from_day=2.4, until_day=3.6, outage_share=1, region="eu-west-2"),
        Incident(from_day=10, loses_cache=True, outage_share=0.35, version="2.4.0"),
        Incident(from_day=7.5, loses_cache=True),
    ),
)
# A record has no attribute for a region, so there the outage shows as that of the region's one tenant.
STOREFRONT = Mesh(
    (_STOREFRONT,),
    DEMO.tenants,
    regions={"shop-de": "eu-central-1", "shop-uk": "eu-west-2", "shop-se": "eu-north-1", "shop-ch": "eu-central-1"},
)


def write_demo(out: Path, seed: int) -> int:
    """Writes the files and their README, and gives the number of record lines."""
    files = _WEEKS * sum(application.saves_files for application in DEMO.applications)
    records = write_hub(out, DEMO, _EXPORT_BYTES, seed, files)
    records += add_to_hub(out, replace(STOREFRONT, is_brief=True), _STOREFRONT_BYTES, seed + 1, _WEEKS)
    (out / "README.md").write_bytes(Path(__file__).with_name("demo.md").read_bytes())
    return records

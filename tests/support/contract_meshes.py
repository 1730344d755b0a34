"""A made-up consumer and producer, and ways to read the gate's findings."""

from tests.support.declared import TEXT, a2a_export, a2a_import, fields, snapshot

NEEDS_REGION = 'input Accepted: field "region" is now required; the sender does not send it'


def shop(*, to="bank", **options):
    return snapshot("shop", imports=[a2a_import(to, sends=fields(id=TEXT), **options)])


def bank(*also_required, version="1.0.0"):
    """Its export's version changes with its schema."""
    accepts = fields(id=TEXT, **dict.fromkeys(also_required, TEXT))
    return snapshot("bank", version, exports=[a2a_export(accepts=accepts, version="-".join(("1", *also_required)))])


def found(outcome, status):
    return [(each["code"], each.get("application")) for each in outcome.result["findings"] if each["status"] == status]


def finding(outcome, code, application):
    (only,) = (
        each for each in outcome.result["findings"] if (each["code"], each.get("application")) == (code, application)
    )
    return only

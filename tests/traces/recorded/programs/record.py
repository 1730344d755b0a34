"""Runs a program against the stand-in, and saves its spans and the ledger: `python record.py NAME COMMAND...`."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from stand_in import StandIn

PROGRAMS = Path(__file__).resolve().parent
# Each writer's own telemetry, checks for updates and downloads.
SWITCHED_OFF = {
    "DO_NOT_TRACK": "true",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LANGFUSE_MEDIA_UPLOAD_ENABLED": "false",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
}


def without_this_machine(text):
    """Shortens the paths in stack traces, and replaces the host's name."""
    text = re.sub(r"(file://)?(/[\w.@+-]+)+/(site-packages|node_modules|programs|lib/python3\.\d+)/", "", text)
    return text.replace(f'"{socket.gethostname()}"', '"host"')


def record(name, command):
    with StandIn() as stand_in, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=stand_in.serve_forever, daemon=True).start()
        # The program inherits no settings, so it finds no real key or address.
        environment = {
            **SWITCHED_OFF,
            "PATH": os.environ["PATH"],
            "HOME": home,
            "PYTHONDONTWRITEBYTECODE": "1",
            "STAND_IN": stand_in.url,
            "OPENAI_BASE_URL": f"{stand_in.url}/v1",
            "OPENAI_API_KEY": "made-up",
            "ANTHROPIC_BASE_URL": stand_in.url,
            "ANTHROPIC_API_KEY": "made-up",
            "OTEL_SERVICE_NAME": "desk",
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{stand_in.url}/v1/traces",
            "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/protobuf",
        }
        subprocess.run(command, env=environment, check=True)
        stand_in.shutdown()
    lines = "".join(json.dumps(batch, separators=(",", ":")) + "\n" for batch in stand_in.batches)
    (PROGRAMS.parent / f"{name}.jsonl").write_text(without_this_machine(lines))
    (PROGRAMS.parent / f"{name}.ledger.json").write_text(json.dumps(stand_in.ledger(), indent=2) + "\n")


if __name__ == "__main__":
    record(sys.argv[1], sys.argv[2:])

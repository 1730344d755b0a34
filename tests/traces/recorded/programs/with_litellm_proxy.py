"""A caller that OpenInference traces, and LiteLLM's proxy between it and the model. `v2` is as for the SDK."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import openai
import scenario
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry import propagate

config = Path.home() / "proxy.yaml"
model = {"model_name": scenario.MODEL, "litellm_params": {"model": f"openai/{scenario.MODEL}"}}
config.write_text(json.dumps({"model_list": [model], "litellm_settings": {"callbacks": ["otel"]}}))
settings = {
    "CONFIG_FILE_PATH": str(config),
    "LITELLM_MASTER_KEY": "sk-made-up-for-this-recording",
    "LITELLM_OTEL_V2": str("v2" in sys.argv).lower(),
    "OTEL_SERVICE_NAME": "gateway",
    "OTEL_EXPORTER": "otlp_http",
    "OTEL_ENDPOINT": os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"],
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "span_only",
}
scenario.trace_as("desk")
OpenAIInstrumentor().instrument()

with scenario.serving([sys.executable, "-m", "uvicorn", "litellm.proxy.proxy_server:app", "--fd"], **settings) as url:
    passing_context = openai.DefaultHttpxClient(event_hooks={"request": [lambda sent: propagate.inject(sent.headers)]})
    client = openai.OpenAI(base_url=url, api_key=settings["LITELLM_MASTER_KEY"], http_client=passing_context)
    for question in scenario.QUESTIONS:
        with suppress(openai.BadRequestError), scenario.agent_span():
            scenario.converse(question, client.chat.completions.create, scenario.find_parcel_in_a_span)

"""MLflow's decorators around its automatic tracing of OpenAI's client."""

from contextlib import suppress

import mlflow
import openai
import scenario

mlflow.openai.autolog()


@mlflow.trace(span_type="AGENT")
def clerk(question):
    mlflow.update_current_trace(session_id="visit-1", user="customer-1")
    tool = mlflow.trace(scenario.find_parcel, span_type="TOOL")
    return scenario.converse(question, openai.OpenAI().chat.completions.create, tool)


for question in scenario.QUESTIONS:
    with suppress(openai.BadRequestError):
        clerk(question)

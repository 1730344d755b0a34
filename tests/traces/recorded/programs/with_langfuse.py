"""Langfuse's decorators around its wrapper of OpenAI's client, or with `langchain` its handler for LangChain."""

import os
import sys
from contextlib import suppress

import scenario
from langfuse import Langfuse, observe, propagate_attributes
from langfuse.openai import openai

langfuse = Langfuse(public_key="made-up", secret_key="made-up", base_url=os.environ["STAND_IN"])


@observe(as_type="agent")
def clerk(question):
    tool = observe(as_type="tool")(scenario.find_parcel)
    return scenario.converse(question, openai.OpenAI().chat.completions.create, tool)


def clerk_of_langchain(question):
    from langchain_clerk import ask
    from langfuse.langchain import CallbackHandler

    ask(question, callbacks=[CallbackHandler()])


for question in scenario.QUESTIONS:
    with suppress(openai.BadRequestError), propagate_attributes(session_id="visit-1", user_id="customer-1"):
        (clerk_of_langchain if "langchain" in sys.argv else clerk)(question)
langfuse.shutdown()

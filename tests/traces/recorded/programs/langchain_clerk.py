"""The clerk as an agent of LangChain."""

import scenario
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_openai import ChatOpenAI


def ask(question, **config):
    agent = create_agent(
        ChatOpenAI(model=scenario.MODEL, use_responses_api=False),
        [scenario.find_parcel],
        system_prompt=scenario.INSTRUCTIONS,
        middleware=[ToolRetryMiddleware(max_retries=0)],  # tells the model of the tool's failure
        name="clerk",
    )
    agent.invoke({"messages": [{"role": "user", "content": question}]}, config)

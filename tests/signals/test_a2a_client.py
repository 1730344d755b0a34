"""The official client against the real server, on loopback."""

import asyncio
import contextlib
import shutil
import signal as process_signal
import uuid

import httpx
import pytest
from a2a import types
from a2a.client import A2ACardResolver, ClientConfig, create_client
from a2a.helpers import get_data_parts, new_data_part
from a2a.utils import errors

from tests.signals.support import SIX, TOKEN, head_of, many

State = types.TaskState


@contextlib.asynccontextmanager
async def client_of(server):
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60, trust_env=False) as http:
        client = await create_client(server.url, ClientConfig(httpx_client=http))
        yield client, await A2ACardResolver(http, server.url).get_agent_card()


async def send(client, data=None, **fields):
    part = types.Part(text="Is the fleet well?") if data is None else new_data_part(data)
    message = types.Message(role=types.Role.ROLE_USER, parts=[part], **{"message_id": str(uuid.uuid4())} | fields)
    (answer,) = [each async for each in client.send_message(types.SendMessageRequest(message=message))]
    return answer.task


def answer_of(task):
    assert task.status.state == State.TASK_STATE_COMPLETED
    (data,) = get_data_parts(task.artifacts[0].parts)
    return data


def test_it_finds_the_card_gets_a_verdict_and_resumes_or_cancels_an_interrupted_task(serve):
    server = serve()
    server.http.post("/mesh/signals", json=SIX)

    async def converse():
        async with client_of(server) as (client, card):
            (interface,) = card.supported_interfaces
            assert (card.name, interface.url, interface.protocol_version) == ("t2-fleet", f"{server.url}/", "1.0")
            assert card.security_schemes["bearer"].http_auth_security_scheme.scheme == "Bearer"
            assert list(card.security_requirements[0].schemes) == ["bearer"]
            assert not (card.capabilities.streaming or card.capabilities.push_notifications)
            assert [skill.id for skill in card.skills] == ["t2-fleet", "t0-temp", "t0-vibe", "t1-site"]

            verdict = answer_of(await send(client))
            assert (verdict["value"], verdict["decision"], verdict["watermark"]) == (52.5, True, 6)
            aggregate = answer_of(await send(client, {"agent": "t1-site", "upToSeq": 4}))
            assert aggregate == {"agent": "t1-site", "tier": 1, "value": 48.25, "weight": 4, "watermark": 4}

            waiting = await send(client, {"upToSeq": 1000})
            assert (waiting.status.state, waiting.artifacts) == (State.TASK_STATE_INPUT_REQUIRED, [])
            assert "seq 1000 is past the head" in waiting.status.message.parts[0].text
            assert (await send(client, task_id=waiting.id)).status.state == State.TASK_STATE_INPUT_REQUIRED
            resumed = await send(client, {"upToSeq": 4}, task_id=waiting.id)
            assert (resumed.id, answer_of(resumed)["value"]) == (waiting.id, 48.25)

            unwanted = await send(client, {"upToSeq": 1000})
            canceled = await client.cancel_task(types.CancelTaskRequest(id=unwanted.id))
            rejected = await send(client, {"agent": "t9-moon"})
            assert (canceled.status.state, rejected.status.state) == (
                State.TASK_STATE_CANCELED,
                State.TASK_STATE_REJECTED,
            )
            head = head_of(server.http)
            for terminal in (resumed, canceled, rejected):
                with pytest.raises(errors.UnsupportedOperationError):
                    await send(client, {"upToSeq": 6}, task_id=terminal.id)
                with pytest.raises(errors.TaskNotCancelableError):
                    await client.cancel_task(types.CancelTaskRequest(id=terminal.id))
                assert await client.get_task(types.GetTaskRequest(id=terminal.id)) == terminal
            assert head_of(server.http) == head
            with pytest.raises(errors.TaskNotFoundError):
                await client.get_task(types.GetTaskRequest(id="absent"))

    asyncio.run(converse())
    assert server.stop(process_signal.SIGINT) == (0, "")


def test_it_finds_its_tasks_again_after_a_kill_and_after_a_restore(serve, signals, root):
    async def ask(server):
        async with client_of(server) as (client, _):
            return await send(client, message_id="first"), await send(client, {"upToSeq": 100})

    async def find_again(server, done, waiting):
        async with client_of(server) as (client, _):
            head = head_of(server.http)
            assert await client.get_task(types.GetTaskRequest(id=done.id)) == done
            assert await send(client, message_id="first") == done
            listed = await client.list_tasks(types.ListTasksRequest(include_artifacts=True))
            assert (list(listed.tasks), head_of(server.http)) == ([waiting, done], head)

    async def resume(server, waiting):
        async with client_of(server) as (client, _):
            return await send(client, task_id=waiting.id)

    server = serve(STORE="ehdb", STORE_ROOT=root)
    server.http.post("/mesh/signals", json=SIX)
    done, waiting = asyncio.run(ask(server))
    assert answer_of(done)["value"] == 52.5
    server.stop(process_signal.SIGKILL)

    server = serve(STORE="ehdb", STORE_ROOT=root)
    asyncio.run(find_again(server, done, waiting))
    assert server.stop() == (0, "")  # which takes a checkpoint

    shutil.rmtree(root / "local")
    assert signals("restore").status == 0
    server = serve("--root", root)
    asyncio.run(find_again(server, done, waiting))
    server.http.post("/mesh/signals", json=many(100, value=52.5))
    resumed = answer_of(asyncio.run(resume(server, waiting)))
    assert (resumed["value"], resumed["watermark"]) == (52.5, 100)

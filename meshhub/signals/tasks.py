"""Tasks that clients send to the server. Each change of state is an event, so a task lasts as long as the log does.

An interrupted task has not failed, and can be resumed. A task in a terminal state never changes again. A task that is
sent a second time logs nothing.
"""

from collections import Counter
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from meshhub.common.errors import InputError, UsageError
from meshhub.signals.cascade import Cascade
from meshhub.signals.events import LARGEST_SEQ, TASK_TRANSITIONED, shown
from meshhub.signals.mesh import Mesh

NO_SUCH_TASK = "signals.no-such-task"
TERMINAL = "signals.terminal"
NOT_INTERRUPTED = "signals.not-interrupted"

# Only a client's task has a context id. The tasks that agents give each other within a cascade have none.
_FROM_OUTSIDE = "FROM events INDEXED BY tasks WHERE json_extract(payload, '$.context_id') IS NOT NULL"
_MOVES = f"SELECT payload {_FROM_OUTSIDE} AND json_extract(payload, '$.task_id') = ? ORDER BY seq"
_LATEST = f"""
    FROM (SELECT max(seq) AS seq, payload {_FROM_OUTSIDE} GROUP BY json_extract(payload, '$.task_id'))
    WHERE (:state IS NULL OR json_extract(payload, '$.state') = :state)
    AND (:context IS NULL OR json_extract(payload, '$.context_id') = :context)
"""


class State(StrEnum):
    SUBMITTED = "submitted"
    WORKING = "working"
    INPUT_REQUIRED = "input-required"
    AUTH_REQUIRED = "auth-required"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELED = "canceled"
    REJECTED = "rejected"

    @property
    def is_interrupted(self) -> bool:
        return self in (State.INPUT_REQUIRED, State.AUTH_REQUIRED)

    @property
    def is_terminal(self) -> bool:
        return self in (State.COMPLETED, State.FAILED, State.CANCELED, State.REJECTED)


class Task(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="kind", tag=TASK_TRANSITIONED):
    """A task as its latest event describes it. With `agent` set, it asks for that agent's result, not the verdict."""

    task_id: str
    context_id: str
    from_agent: str
    state: State
    to_agent: str = ""
    up_to_seq: int | None = None
    agent: str | None = None
    message_id: str | None = None
    reason: str | None = None
    answer: dict[str, Any] | None = None


class Page(NamedTuple):
    """One page of tasks. Pass `next_before` as `before` to get the next page; it is None on the last."""

    tasks: list[Task]
    total: int
    next_before: int | None


class Tasks:
    def __init__(self, mesh: Mesh) -> None:
        self._mesh = mesh
        self._log = mesh.log
        self.tally: Counter[str] = Counter()

    def get(self, task_id: str) -> Task:
        return self._moves_of_known(task_id)[-1]

    def submit(self, task: Task, needs: State | None = None) -> Task:
        """Logs a new task and runs it. If `needs` names an interrupted state, the task stops there instead."""
        with self._log.transaction(is_writing=True):
            if moves := self._moves(task.task_id):
                return moves[-1]
            head = self._log.head
            watermark = head if task.up_to_seq is None else task.up_to_seq
            task = replace(task, up_to_seq=watermark, to_agent=task.agent or self._mesh.scope(watermark)[0].top.id)
            self._move(task, State.SUBMITTED)
            task = self._move(task, needs, "the sender asked for this pause") if needs else self._work(task, head)
        self.tally.update(submitted=1)
        return self._counted(task)

    def resume(
        self, task_id: str, up_to_seq: int | None, agent: str | None = None, message_id: str | None = None
    ) -> Task:
        """Continues an interrupted task, at its earlier watermark unless `up_to_seq` gives a new one."""
        with self._log.transaction(is_writing=True):
            moves = self._moves_of_known(task_id)
            task = moves[-1]
            if message_id and any(move.message_id == message_id for move in moves):
                return task
            self._refuse_if_terminal(task)
            if not task.state.is_interrupted:
                raise UsageError(NOT_INTERRUPTED, f"task {shown(task_id)} is {task.state}, not interrupted")
            task = replace(task, message_id=message_id, agent=agent or task.agent, to_agent=agent or task.to_agent)
            task = self._work(task if up_to_seq is None else replace(task, up_to_seq=up_to_seq), self._log.head)
        return self._counted(task)

    def cancel(self, task_id: str) -> Task:
        with self._log.transaction(is_writing=True):
            task = self.get(task_id)
            self._refuse_if_terminal(task)
            return self._move(task, State.CANCELED)

    def page(self, size: int, before: int | None, state: State | None, context_id: str | None) -> Page:
        """Lists tasks, beginning with the one whose state changed last."""
        given = {"state": state, "context": context_id, "before": before or LARGEST_SEQ, "size": size + 1}
        with self._log.transaction():
            total = self._log.database.execute(f"SELECT count(*) {_LATEST}", given).fetchone()[0]
            query = f"SELECT seq, payload {_LATEST} AND seq < :before ORDER BY seq DESC LIMIT :size"
            found = self._log.database.execute(query, given).fetchall()
        tasks = [self._log.decoded(payload, Task) for _, payload in found[:size]]
        return Page(tasks, total, found[size - 1][0] if len(found) > size else None)

    def _work(self, task: Task, head: int) -> Task:
        """Runs the task's cascade, or logs why it cannot.

        `head` is the head from before this request, so that the task's own events cannot carry the log to its
        watermark.
        """
        watermark = task.up_to_seq or 0
        if task.agent and all(agent.id != task.agent for agent in self._mesh.scope(watermark)[0].agents):
            return self._move(task, State.REJECTED, f"the topology has no agent {shown(task.agent)}")
        if watermark > head:
            reason = f"seq {watermark} is past the head, {head}: resume once the log is there, or with an earlier one"
            return self._move(task, State.INPUT_REQUIRED, reason)
        self._move(task, State.WORKING)
        try:
            cascade = self._mesh.cascade(watermark)
        except InputError as error:
            if error.code != "signals.overflow":  # A store can be repaired, so its faults do not end the task.
                raise
            return self._move(task, State.FAILED, error.message)
        return self._move(replace(task, answer=_answer(cascade, task.agent)), State.COMPLETED)

    def _move(self, task: Task, state: State, reason: str | None = None) -> Task:
        task = replace(task, state=state, reason=reason)
        self._log.append_events([msgspec.to_builtins(task)])
        return task

    def _moves(self, task_id: str) -> list[Task]:
        with self._log.transaction():
            return [self._log.decoded(payload, Task) for (payload,) in self._log.database.execute(_MOVES, (task_id,))]

    def _moves_of_known(self, task_id: str) -> list[Task]:
        if moves := self._moves(task_id):
            return moves
        raise UsageError(NO_SUCH_TASK, f"there is no task {shown(task_id)}")

    def _refuse_if_terminal(self, task: Task) -> None:
        if task.state.is_terminal:
            self.tally.update(["refused-terminal"])
            raise UsageError(TERMINAL, f"task {shown(task.task_id)} is {task.state}, and nothing leaves that state")

    def _counted(self, task: Task) -> Task:
        self.tally.update(["interrupted" if task.state.is_interrupted else task.state.value])
        return task


def _answer(cascade: Cascade, agent: str | None) -> dict[str, Any]:
    if agent is None:
        return dict(msgspec.to_builtins(cascade.verdict))
    aggregate = next(each for each in cascade.aggregates if each.agent == agent)
    return {**msgspec.to_builtins(aggregate), "watermark": cascade.verdict.watermark}

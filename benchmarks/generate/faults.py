"""The errors of made-up executions. The telling code sits at the end of a chain of causes, as it does in real ones."""

from benchmarks.generate.spend import Json


def _error(code: str, name: str, message: str, cause: Json | None = None) -> Json:
    return {"code": code, "name": name, "message": message} | ({"cause": cause} if cause else {})


MODEL_UNAVAILABLE = _error("model.unavailable", "ModelUnavailableError", "the provider answered 503 three times")
OWN_FAULTS = (
    _error("limit.budget", "BudgetExceededError", "the execution's budget is spent"),
    _error("limit.model-calls", "ModelCallsLimitError", "the agent gave no answer within its model calls"),
    MODEL_UNAVAILABLE,
)
LOOP = _error("mesh.loop-detected", "MeshLoopDetectedError", "the request has already passed through this workflow")
TOO_FAR = _error("mesh.hops-exceeded", "HopsLimitExceededError", "the request has made too many hops")
UNREACHABLE = _error("http.connection-refused", "ConnectionRefusedError", "the service takes no connections")
TIMEOUT = _error("tool.timed-out", "ToolTimeoutError", "no answer came in time")


def missing_field(field: str) -> Json:
    return _error("mesh.invalid-input", "InvalidInputError", f'the input has no field "{field}"')


def tool_failed(tool: str, cause: Json) -> Json:
    return _error("tool.failed", "ToolFailedError", f"{tool} failed", cause)


def step_failed(component: str, cause: Json) -> Json:
    return _error("step.failed", "StepFailedError", f"{component} failed", cause)

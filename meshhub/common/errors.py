"""Every failure that a user can cause has a code, a one-line message and an exit status."""

EXIT_OWN_FAULT = 1
EXIT_USAGE = 2
EXIT_BAD_INPUT = 3
EXIT_GATE = 5


class MeshhubError(Exception):
    """A failure with a stable `code`, such as `hub.input-schema`, and a `message` that names the cause."""

    exit_status = EXIT_OWN_FAULT

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"[{self.code}] {self.message}"


class UsageError(MeshhubError):
    """An option or an argument is wrong, or what it asks for cannot be done."""

    exit_status = EXIT_USAGE


class InputError(MeshhubError):
    """An input is missing, unreadable or not what it should be."""

    exit_status = EXIT_BAD_INPUT


def reason_of(error: OSError) -> str:
    """The system's own words for a failure, without the number and the path."""
    return error.strerror or str(error)


def unreadable(name: str, reason: OSError | str) -> InputError:
    words = reason if isinstance(reason, str) else reason_of(reason)
    return InputError("hub.input-unreadable", f"{name}: cannot be read: {words}")

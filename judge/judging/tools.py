"""Calling a problem's checker and validators."""

import os
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from judge.checking import protocols
from judge.checking.compare import compare
from judge.checking.outcome import ACCEPTED, Outcome
from judge.judging.data import Data
from judge.judging.execution import execute
from judge.judging.host import Reply
from judge.judging.pool import Worker
from judge.judging.verdicts import describe_ending
from judge.model.comparison import Comparison
from judge.model.limits import Limits
from judge.model.names import as_text
from judge.model.problem import Problem, Test, Tool
from judge.model.verdict import Verdict
from judge.sandbox.command import Bounds, Command, Facts
from judge.sandbox.streams import Stream

_LONGEST_MESSAGE = 4000


def tool_command(worker: Worker, tool: Tool, limits: Limits, function: str) -> Command:
    """Builds the tool if need be, so call it before taking a place among the runs."""
    own = worker.session.own_program(tool.program)
    mode = function if tool.protocol == "function" else "main"
    return own.command(worker.sandbox, limits, function=mode)


class Checker:
    """A problem's checker, ready on one worker."""

    def __init__(self, worker: Worker, problem: Problem) -> None:
        self._worker = worker
        self._checker = problem.checker
        self._limits = problem.checker_limits
        self._commands = [
            (tool, tool_command(worker, tool, self._limits, "check"))
            for tool in (self._checker, *problem.further_checkers)
            if isinstance(tool, Tool)
        ]

    def check(
        self, test: Test, given: Data, output: Stream, answer: Data, feedback: str = ""
    ) -> Outcome:
        """`feedback` is a folder that lasts through the passes of a test that has several."""
        if isinstance(self._checker, Comparison):
            with answer.view() as expected:
                difference = compare(output, expected, test.comparison or self._checker)
            if difference is None:
                return ACCEPTED
            return Outcome(Verdict.WA, difference.message, difference=difference)
        for tool, command in self._commands:
            with ExitStack() as stack:
                streams = tuple(
                    stack.enter_context(one.reader()) for one in (given, output, answer)
                )
                if tool.protocol == "function":
                    host = self._worker.host(command, self._limits)
                    outcome = host.call(streams, test.checker_args).outcome
                else:
                    outcome = self._run_program(tool, command, test, output, streams, feedback)
            if outcome.verdict is not Verdict.AC:
                break
        return blamed(outcome, "checker", tool)

    def _run_program(
        self,
        tool: Tool,
        command: Command,
        test: Test,
        output: Stream,
        streams: tuple[Stream, ...],
        lasting: str,
    ) -> Outcome:
        command, feedback = with_protocol_arguments(self._worker, command, tool, test, lasting)
        stdin = output if tool.protocol == "kattis" else None
        bounds = Bounds.of(self._limits)
        with execute(self._worker, command, bounds, stdin, further=streams) as run:
            return read_outcome(
                tool,
                test,
                run.facts,
                self._limits,
                run.output,
                run.stderr,
                feedback,
                may_go_on=bool(lasting),
            )


def with_protocol_arguments(
    worker: Worker, command: Command, tool: Tool, test: Test, lasting: str = ""
) -> tuple[Command, str]:
    """For a tool whose input, output and answer are descriptors 3, 4 and 5.

    Also gives the feedback folder, where the protocol has one: `lasting`, or else an empty one.
    """
    feedback = (lasting or worker.empty_folder()) if tool.protocol == "kattis" else ""
    paths = protocols.arguments(tool.protocol, "/dev/fd/3", "/dev/fd/4", "/dev/fd/5", feedback)
    argv = command.argv + paths + test.checker_args
    return replace(command, argv=argv, writable=(feedback,) if feedback else ()), feedback


def read_outcome(
    tool: Tool,
    test: Test,
    facts: Facts,
    limits: Limits,
    stdout: Stream,
    stderr: Stream,
    feedback: str,
    *,
    may_go_on: bool = False,
) -> Outcome:
    if facts.exceeded or facts.status < 0:
        return Outcome(Verdict.JE, f"{describe_ending(facts, limits)}\n{_end_of(stderr)}".strip())
    files = {}
    for name in protocols.KATTIS_FILES if feedback else ():
        with suppress(OSError), _feedback_file(feedback, name) as file:
            files[name] = _start_of(file)
    if protocols.KATTIS_NEXT_INPUT in files and not may_go_on:
        return Outcome(Verdict.JE, "asks for another pass, and the problem declares only one")
    ending = protocols.Ending(facts.status, _start_of(stdout), _both_ends_of(stderr), files)
    return protocols.outcome_of(tool.protocol, ending, test.full_score, test.marking)


def take_next_input(feedback: str) -> Data | None:
    """The input for another pass, if the checker or interactor left one."""
    try:
        with _feedback_file(feedback, protocols.KATTIS_NEXT_INPUT) as file:
            text = b"".join(file.chunks())
    except FileNotFoundError:
        return None
    os.unlink(f"{feedback}/{protocols.KATTIS_NEXT_INPUT}")
    return Data(text)


def _feedback_file(feedback: str, name: str) -> Stream:
    return Stream(os.open(f"{feedback}/{name}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK))


def blamed(outcome: Outcome, role: str, tool: Tool) -> Outcome:
    """Names the tool in a judge error, and gives a silent rejection some words."""
    if outcome.verdict is Verdict.JE:
        return replace(
            outcome, message=f"the {role} {as_text(tool.program.path)} {outcome.message}"
        )
    if outcome.verdict is Verdict.AC or outcome.message:
        return outcome
    return replace(outcome, message=f"the {role} gave a score of {outcome.score:g}")


def validate(
    worker: Worker, problem: Problem, validator: Tool, given: Data, args: tuple[str, ...]
) -> Reply:
    """AC for a valid input, WA for an invalid one, and JE where the validator itself failed."""
    limits = problem.checker_limits
    command = tool_command(worker, validator, limits, "validate")
    if validator.protocol == "function":
        with given.reader() as stream, worker.sandbox.admitted(limits.memory):
            return worker.host(command, limits).call([stream], args)
    command = replace(command, argv=command.argv + args)
    with execute(worker, command, Bounds.of(limits), given) as run:
        if run.facts.exceeded:
            return Reply(Outcome(Verdict.JE, describe_ending(run.facts, limits)))
        if protocols.is_valid(validator.protocol, run.facts.status):
            return Reply(ACCEPTED)
        said = _end_of(run.stderr) or _start_of(run.output)
        return Reply(Outcome(Verdict.WA, said or f"it ended with status {run.facts.status}"))


def _start_of(stream: Stream) -> str:
    return stream[:_LONGEST_MESSAGE].decode(errors="replace").strip()


def _end_of(stream: Stream) -> str:
    return stream[-_LONGEST_MESSAGE:].decode(errors="replace").strip()


def _both_ends_of(stream: Stream) -> str:
    """A verdict opens a long message, and follows long debugging."""
    if len(stream) <= 2 * _LONGEST_MESSAGE:
        return stream[:].decode(errors="replace").strip()
    last_lines = _end_of(stream).partition("\n")[2]
    return f"{_start_of(stream)}\n...\n{last_lines}".strip()

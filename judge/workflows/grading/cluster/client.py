"""Sharing jobs out among the workers of a Dask cluster.

Every task is pinned to a worker, since only we know which has a sandbox, a language and a problem's
data. Dask would hold a lost worker's tasks for ever, so we watch the workers and take those back.
"""

import asyncio
import itertools
import logging
import os
import ssl
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar

from judge.judging.session import Session
from judge.model.errors import Error, InputError, JudgeError
from judge.model.events import Listener, Progress
from judge.model.verdict import Verdict
from judge.workflows.grading.cluster import station
from judge.workflows.grading.cluster.address import ClusterAccess
from judge.workflows.grading.cluster.backlog import MOST_TRIES, Backlog
from judge.workflows.grading.cluster.parcel import pack, pieces
from judge.workflows.grading.jobs import Failed, Job, Offer, Outcome, Prepared, Ticket

try:
    # It is only partly typed.
    _DASK: Any = import_module("distributed")
except ModuleNotFoundError:
    _ADVICE = "install judge with its `cluster` extra: pip install '.[cluster]'"
    raise InputError("--cluster", f"Dask is not installed; {_ADVICE}") from None


T = TypeVar("T")

# How long we wait for a first worker, or for a lost one to be restarted.
PATIENCE_SECONDS = 30.0
_CONNECT_SECONDS = 10
_WATCH_SECONDS, _IDLE_SECONDS = 0.25, 0.05
# A batch is worth about this much work, so that Dask's cost for each task hardly counts.
_BATCH_SECONDS = 0.75
_MOST_IN_BATCH, _MOST_BATCH_BYTES = 64, 1 << 20


class _LostError(Exception):
    """A worker is gone, or a task failed on it."""


class _Node:
    """A worker that has opened a station."""

    def __init__(self, address: str, lease: Any, description: station.Description) -> None:
        self.address = address
        self.lease = lease
        # Unlike the address, it is new when a worker is restarted.
        self.key = str(lease.key)
        self.description = description
        self.installing = asyncio.Lock()
        self.problems: set[str] = set()
        self.digests: set[str] = set()
        self.batch_size = 1


class ClusterGraders:
    """Use it in a `with` block. The coroutines run on the Dask client's own thread."""

    def __init__(
        self, access: ClusterAccess, session: Session, private: Sequence[Path], progress: Listener
    ) -> None:
        self.notes: list[str] = []
        self._access = access
        self._session = session
        self._private = list(map(os.path.realpath, private))
        self._progress = progress
        self._resources = ExitStack()
        self._languages: list[str] = []
        self._threads: dict[str, int] = {}
        self._nodes: dict[str, _Node] = {}
        # Workers that are not to be asked again while they stay in the cluster.
        self._met: set[str] = set()
        self._losses: Counter[str] = Counter()
        self._last_loss = -PATIENCE_SECONDS
        self._keys = (f"judge-{os.urandom(8).hex()}-{number}" for number in itertools.count())

    def __enter__(self) -> Self:
        self._progress(Progress("connecting to the cluster"))
        address = self._access.address
        with ExitStack() as stack:
            # Dask logs to standard error, and the library prints nothing.
            for name in ("distributed", "distributed.client"):
                logger = logging.getLogger(name)
                stack.callback(logger.setLevel, logger.level)
                logger.setLevel(logging.CRITICAL + 1)
            try:
                security = _DASK.Security(
                    require_encryption=address.startswith("tls"), **self._access.tls
                )
                if address.startswith("tls") and not security.tls_ca_file:
                    raise InputError(address, "TLS needs --tls-ca-file, --tls-cert and --tls-key")
                security.get_connection_args("client")
            except (ssl.SSLError, OSError) as error:
                raise InputError(address, f"the TLS files cannot be used: {error}") from None
            try:
                self._client = _DASK.Client(
                    address, security=security, timeout=_CONNECT_SECONDS, set_as_default=False
                )
            except Exception as error:
                cause = error.__cause__ or error
                raise JudgeError(address, f"cannot reach the scheduler: {cause}") from None
            stack.callback(self._client.close)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def offers(self, languages: set[str]) -> list[Offer]:
        self._languages = sorted(languages)
        self._progress(Progress("waiting for workers"))
        self._run(self._meet_first_workers())
        return [node.description.offer for node in self._nodes.values()]

    def judge(
        self,
        problems: Mapping[str, Prepared],
        tickets: Sequence[Ticket],
        job_of: Callable[[Ticket], Job],
        deliver: Callable[[Ticket, Outcome], None],
    ) -> None:
        languages = self._session.builder.languages
        self._parcel = cache(lambda label: pack(problems[label], languages))
        self._job_of = job_of
        self._backlog = Backlog(tickets, deliver)
        self._run(self._work_through_backlog())

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        running = asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)
        try:
            running.result()
        except ExceptionGroup as errors:
            first: Exception = errors
            while isinstance(first, ExceptionGroup):
                first = first.exceptions[0]
            raise first from None
        finally:
            running.cancel()

    async def _newcomers(self) -> list[str]:
        try:
            self._threads = await asyncio.wait_for(self._client.nthreads(), PATIENCE_SECONDS)
        except Exception:
            cause = "the scheduler is gone. Once it is back, the same command resumes"
            raise JudgeError(self._access.address, cause) from None
        self._met &= self._threads.keys()
        found = [address for address in self._threads if address not in self._met]
        for address in found:
            self._access.require_safe(address)
        self._met.update(found)
        return found

    async def _meet_first_workers(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := await self._newcomers()):
            if time.monotonic() > deadline:
                raise JudgeError(self._access.address, "no worker has joined the cluster")
            await asyncio.sleep(_WATCH_SECONDS)
        async with asyncio.TaskGroup() as group:
            enrolments = [group.create_task(self._enrol(address)) for address in found]
            while (await asyncio.wait(enrolments, timeout=_WATCH_SECONDS))[1]:
                enrolments += [
                    group.create_task(self._enrol(one)) for one in await self._newcomers()
                ]
        if not self._nodes:
            cause = "\n".join(["no worker is fit to judge", *self.notes])
            raise JudgeError(self._access.address, cause)

    async def _enrol(self, address: str) -> _Node | None:
        lease = self._submit(address, station.open_station, version("judge-harness"), self._private)
        try:
            description = await self._call(address, station.describe, lease, self._languages)
        except _LostError as error:
            self.notes.append(f"the worker {address} was left out: {error}")
            lease.release()
            return None
        for excuse in description.offer.lacking.values():
            self.notes.append(f"the worker {description.name} lacks a language: {excuse}")
        self._nodes[address] = _Node(address, lease, description)
        return self._nodes[address]

    async def _work_through_backlog(self) -> None:
        enrolling = 0

        async def join(address: str) -> None:
            nonlocal enrolling
            node = await self._enrol(address)
            enrolling -= 1
            if node:
                await self._keep_busy(node)

        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._keep_busy(node)) for node in self._nodes.values()]
            while self._backlog.left:
                for address in await self._newcomers():
                    enrolling += 1
                    tasks.append(group.create_task(join(address)))
                if not enrolling:
                    offers = {node.key: node.description.offer for node in self._nodes.values()}
                    recent = time.monotonic() - self._last_loss < PATIENCE_SECONDS
                    if not recent:
                        self._backlog.give_up_on_stranded(offers)
                await asyncio.sleep(_WATCH_SECONDS if self._backlog.left > 100 else _IDLE_SECONDS)
            for task in tasks:
                task.cancel()

    async def _keep_busy(self, node: _Node) -> None:
        threads = self._threads.get(node.address, 1)
        places = min(threads, node.description.cores)
        try:
            async with asyncio.TaskGroup() as group:
                for place in range(places + 1):
                    group.create_task(self._feed(node, spare=place == places))
        except* _LostError as errors:
            cause = errors.exceptions[0]
            self.notes.append(f"the worker {node.description.name} was lost: {cause}")
            self._losses[node.address] += 1
            if self._losses[node.address] < MOST_TRIES:
                # It may have been restarted at the same address, too quickly for us to see.
                self._met.discard(node.address)
                self._last_loss = time.monotonic()
            if self._nodes.get(node.address) is node:
                del self._nodes[node.address]
            node.lease.release()

    async def _feed(self, node: _Node, *, spare: bool) -> None:
        """The spare feeder keeps a batch waiting on the worker, while there is work for all."""
        backlog = self._backlog
        while True:
            if node.address not in self._threads:
                raise _LostError("it left the cluster")
            places = sum(self._threads.values())
            share = backlog.left // (2 * places)
            most = max(min(node.batch_size, share), 1)
            batch = (
                backlog.take(node.key, node.description.offer, most) if share or not spare else []
            )
            if batch:
                await self._judge_batch(node, batch)
            else:
                await asyncio.sleep(_IDLE_SECONDS)

    async def _judge_batch(self, node: _Node, batch: list[Ticket]) -> None:
        jobs: list[Job] = []
        size = 0
        try:
            for ticket in batch:
                if size < _MOST_BATCH_BYTES:
                    await self._install(node, ticket.problem)
                    jobs.append(self._job_of(ticket))
                    size += sum(map(len, jobs[-1].sources.files.values()))
            outcomes, seconds = await self._call(
                node.address, station.judge_batch, node.lease, jobs
            )
        except _LostError as error:
            for ticket in batch:
                self._backlog.fail(ticket, node.key, Failed(f"its worker was lost: {error}"))
            raise
        except asyncio.CancelledError:
            self._backlog.put_back(batch)
            raise
        self._backlog.put_back(batch[len(outcomes) :])
        for ticket, outcome in zip(batch, outcomes, strict=False):
            if isinstance(outcome, Failed) or outcome.result.verdict is Verdict.JE:
                self._backlog.fail(ticket, node.key, outcome)
            else:
                self._backlog.finish(ticket, outcome)
        fitting = int(_BATCH_SECONDS * len(outcomes) / max(seconds, 0.001))
        node.batch_size = min(fitting, _MOST_IN_BATCH)

    async def _install(self, node: _Node, label: str) -> None:
        if label in node.problems:
            return
        async with node.installing:
            if label in node.problems:
                return
            parcel, data = self._parcel(label)
            for piece in pieces({key: one for key, one in data.items() if key not in node.digests}):
                await self._call(node.address, station.receive, node.lease, piece)
            node.digests.update(data)
            await self._call(node.address, station.install, node.lease, label, parcel)
            node.problems.add(label)

    def _submit(self, address: str, task: Callable[..., object], *arguments: object) -> Any:
        return self._client.submit(task, *arguments, key=next(self._keys), workers=[address])

    async def _result_of(self, future: Any) -> Any:
        # Dask's own wait leaves a task behind when it is cancelled, which asyncio then logs.
        done, loop = asyncio.Event(), asyncio.get_running_loop()
        future.add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(done.set))
        await done.wait()
        return await self._client.gather(future)

    async def _call(self, address: str, task: Callable[..., T], *arguments: object) -> T:
        future = self._submit(address, task, *arguments)
        waiting = asyncio.ensure_future(self._result_of(future))
        try:
            while (await asyncio.wait([waiting], timeout=_WATCH_SECONDS))[1]:
                if address not in self._threads:
                    raise _LostError("it left the cluster")
            try:
                result: T = waiting.result()
            except (Exception, asyncio.CancelledError) as error:
                raise _LostError(
                    error.message if isinstance(error, Error) else repr(error)
                ) from None
            return result
        finally:
            waiting.cancel()
            future.release()

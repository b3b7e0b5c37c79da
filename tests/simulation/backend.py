"""The engine's way to the cluster in memory. Any round trip can be lost, on the way there or back."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from airflow_hpc.backends.base import Observation
from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.backends.shell.submitting import envelope
from airflow_hpc.model.allocation import Cargo
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Answer, Claim, Markers, Phase, Receipt
from airflow_hpc.model.rules.effects import TellWrapper
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.slurm.dialect import Slurm
from tests.simulation import promises


class SimulatedBackend(ShellBackend):
    def __init__(self, settings, world):
        super().__init__(settings, Slurm(), shell=None)
        self.world, self.truth = world, world.cluster

    @asynccontextmanager
    async def round_trip(self):
        world = self.world
        await world.machine.step()
        if self.truth.down_until > world.now():
            raise ClusterError("It is down.")
        yield
        if world.chance("lost reply"):
            raise ClusterError("The reply was lost.")
        await world.machine.step()

    async def observe(self, question):
        async with self.round_trip():
            statuses = [s for s in self.truth.foreign.values() if question.list_all or s.batch_id in question.batch_ids]
            for job in self.truth.batch_jobs.values():
                listed = question.list_all and job.phase is not Phase.ENDED
                if listed or job.id in question.batch_ids or job.name in question.names:
                    if self.world.chance("omitted line"):
                        job.unaccounted = True
                    else:
                        statuses.append(job.status())
            if self.world.chance("slow reply"):
                await asyncio.sleep(3)
            allocations = [c for names in question.allocations.values() for c in names if c in self.truth.receipts]
            return Observation(
                statuses, self._markers(question.tokens), {c: self.truth.receipts[c] for c in allocations}
            )

    async def live_jobs(self, queues=()):
        async with self.round_trip():
            return [job.status() for job in self.truth.batch_jobs.values() if job.phase is not Phase.ENDED]

    def _markers(self, tokens):
        wanted = [
            token for directory, names in tokens.items() if directory in self.truth.directories for token in names
        ]
        return {t: replace(self.truth.folders[t]) for t in wanted if self.truth.folders.get(t, Markers()).claim}

    async def try_submissions(self, submissions):
        receipts = {}
        async with self.round_trip():
            for one in submissions:
                if not self._make_folders(one.directory, one.members):
                    return receipts | {one.token: Receipt(Answer.UNWRITTEN)}
                receipt = receipts[one.token] = self.truth.receipts[one.token] = self._submit(one)
                if receipt.answer is Answer.PENDING:
                    raise ClusterError("The submit command hangs.")
                if receipt.answer is not Answer.ACCEPTED:
                    break
                self.world.machine.may_crash()
        return receipts

    def _make_folders(self, directory, jobs):
        if directory not in self.truth.directories or any(job.token in self.truth.folders for job in jobs):
            return False
        self.truth.folders |= {job.token: Markers() for job in jobs}
        self.world.job_of |= {job.token: job.id for job in jobs}
        self.truth.of_checkpoints |= {job.token for job in jobs if job.folder != job.token}
        return True

    def _submit(self, one):
        world, members = self.world, {job.attempt.array_index: job.token for job in one.members}
        is_worker = one.allocation.cargo is Cargo.WORKER
        accept = partial(
            self.truth.accept, envelope(one, self.dialect).name, one.directory, one.token, members, is_worker
        )
        late = (world.now() + world.random.choice([1, 10, 60]), partial(accept, unaccounted=True))
        if world.chance("refused submit"):
            return Receipt(world.random.choice([Answer.BUSY, Answer.DOWN, Answer.REJECTED]), message="no")
        if world.chance("doubtful submit"):
            world.random.choice([partial(accept, unaccounted=True), lambda: self.truth.on_the_way.append(late), list])()
            return Receipt(world.random.choice([Answer.DOUBTFUL, Answer.PENDING]))
        duplicated = world.chance("duplicate")
        if duplicated:
            self.truth.on_the_way.append(late)
        return Receipt(Answer.ACCEPTED, accept(unaccounted=duplicated))

    async def offer(self, directory, jobs):
        async with self.round_trip():
            if not self._make_folders(directory, jobs):
                raise ClusterError("Cannot queue the packed jobs.")

    async def post(self, board):
        async with self.round_trip():
            self.truth.boards |= dict.fromkeys(board.directories, (board, self.world.now()))
        return {}

    async def stays_connected(self):
        return True

    async def glance(self, running, lines):
        async with self.round_trip():
            found = {token: markers for token, markers in self._markers(running).items() if markers.exit}
            for directory, tokens in lines:
                found |= self._markers({directory: tokens})
            return found

    async def choose_directory(self, job_set, remote_inputs):
        async with self.round_trip():
            return f"/scratch/{job_set.id}"

    async def stage(self, directory, set_id, payload):
        async with self.round_trip():
            self.truth.directories.add(directory)

    async def fence(self, tokens):
        async with self.round_trip():
            names = [token for names in tokens.values() for token in names]
            for token in names:
                markers = self.truth.folders.setdefault(token, Markers())
                markers.claim = markers.claim or Claim(fenced=True)
            return {token: replace(self.truth.folders[token]) for token in names}

    async def cancel_batch_jobs(self, batch_ids, force=False):
        # No scheduler can check a name as it cancels. So only an id that had been recycled earlier is our fault.
        assert not set(batch_ids) & self.world.long_foreign(), "another's job was cancelled"
        async with self.round_trip():
            for batch_id in batch_ids:
                self.truth.command(Action.CANCEL, batch_id)

    async def _tell_each(self, orders, directories):
        async with self.round_trip():
            for order in orders:
                if isinstance(order, TellWrapper):
                    self.truth.orders[order.token] = order.action
                else:
                    self.truth.command(order.action, order.batch_id)
        return {}

    async def tell(self, orders, directories):
        by_id = [order for order in orders if order.action is Action.CANCEL and not isinstance(order, TellWrapper)]
        await self._tell_each([order for order in orders if order not in by_id], directories)
        await self.cancel_batch_jobs([order.batch_id for order in by_id])
        return {}

    async def remove(self, directory, set_id, attempts):
        async with self.round_trip():
            try:
                promises.check_removal(self.world, directory, set_id)
            except AssertionError as error:
                self.world.broken.append(error)
            self.truth.directories.discard(directory)

"""The engine's way to the cluster in memory. Any round trip can be lost, on the way there or back."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from airflow_hpc.engine.site import Observation, Site
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Answer, Claim, Markers, Phase, Receipt
from airflow_hpc.model.job import Kind
from airflow_hpc.model.states import Action


class SimulatedSite(Site):
    def __init__(self, settings, world):
        super().__init__(settings, shell=None)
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
            carriers = [c for names in question.carriers.values() for c in names if c in self.truth.receipts]
            return Observation(statuses, self._markers(question.tokens), {c: self.truth.receipts[c] for c in carriers})

    def _markers(self, tokens):
        wanted = [
            token for directory, names in tokens.items() if directory in self.truth.directories for token in names
        ]
        return {t: replace(self.truth.folders[t]) for t in wanted if self.truth.folders.get(t, Markers()).claim}

    async def try_batches(self, batches):
        receipts = {}
        async with self.round_trip():
            for batch in batches:
                if not self._make_folders(batch.directory, batch.jobs):
                    return receipts | {batch.carrier: Receipt(Answer.DOUBTFUL, message="cannot write its files")}
                receipt = receipts[batch.carrier] = self.truth.receipts[batch.carrier] = self._submit(batch)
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
        return True

    def _submit(self, batch):
        world, members = self.world, {job.slot: job.token for job in batch.jobs}
        is_worker = batch.jobs[0].kind is Kind.WORKER
        accept = partial(
            self.truth.accept, batch.name(self.dialect), batch.directory, batch.carrier, members, is_worker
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
            self.truth.queues[directory] += [job.token for job in jobs]

    async def void(self, tokens):
        async with self.round_trip():
            names = [token for names in tokens.values() for token in names]
            for token in names:
                markers = self.truth.folders.setdefault(token, Markers())
                markers.claim = markers.claim or Claim(void=True)
            return {token: replace(self.truth.folders[token]) for token in names}

    async def cancel_batch_jobs(self, batch_ids, force=False):
        # No scheduler can check a name as it cancels. So only an id that had been recycled earlier is our fault.
        assert not set(batch_ids) & self.world.long_foreign(), "another's job was cancelled"
        async with self.round_trip():
            for batch_id in batch_ids:
                self.truth.command(Action.CANCEL, batch_id)

    async def cancel(self, jobs, verified, directories):
        await self.control([job for job in jobs if job.kind is Kind.PACKED], directories)
        await self.cancel_batch_jobs([j.batch_id for j in jobs if j.id in verified and j.kind is not Kind.PACKED])

    async def control(self, jobs, directories):
        async with self.round_trip():
            for job in jobs:
                if job.kind is Kind.PACKED:
                    self.truth.orders[job.token] = job.request
                else:
                    self.truth.command(job.request, job.batch_id)
        return {}

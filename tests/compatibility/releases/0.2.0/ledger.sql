BEGIN TRANSACTION;
CREATE TABLE hpc_allocations (
	token TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	cargo TEXT NOT NULL, 
	variant INTEGER NOT NULL, 
	indices JSON NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "hpc_allocations" VALUES('ijv6t757ky','ab782wyt8h','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('z4f3jpie6t','ab782wyt8h','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('jigibcaudi','c88xsxuzjr','test','job',0,'[]');
CREATE TABLE hpc_attempts (
	tracked_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	set_id TEXT NOT NULL, 
	submit_tries INTEGER DEFAULT '0' NOT NULL, 
	heartbeat INTEGER DEFAULT '0' NOT NULL, 
	missing_polls INTEGER DEFAULT '0' NOT NULL, 
	output_bytes BIGINT DEFAULT '0' NOT NULL, 
	life_clock DOUBLE DEFAULT '0' NOT NULL, 
	output_clock DOUBLE DEFAULT '0' NOT NULL, 
	cluster TEXT, 
	state TEXT, 
	reason TEXT, 
	detail TEXT, 
	token TEXT, 
	allocation TEXT, 
	batch_id TEXT, 
	queue TEXT, 
	account TEXT, 
	array_index INTEGER, 
	nodes INTEGER, 
	cpus INTEGER, 
	exit_code INTEGER, 
	submitted_at DOUBLE, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	heartbeat_at DOUBLE, 
	missing_clock DOUBLE, 
	walltime_limit_s BIGINT, 
	walltime_s BIGINT, 
	cpu_s BIGINT, 
	memory_bytes BIGINT, 
	virtual_memory_bytes BIGINT, 
	hosts JSON, memory_limit_bytes BIGINT, 
	PRIMARY KEY (tracked_id, number)
);
INSERT INTO "hpc_attempts" VALUES('ab782wyt8h-0',1,'ab782wyt8h',0,0,0,0,2.63499927520751953125e+00,2.63499927520751953125e+00,'test','succeeded',NULL,'exit code 0','ijv6t757ky','ijv6t757ky','1','debug',NULL,NULL,1,1,0,1.79869419414176177985e+09,1798694196.0,1798694196.0,NULL,NULL,NULL,0,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('ab782wyt8h-1',1,'ab782wyt8h',0,0,0,0,3.46800827980041503906e+00,3.46800827980041503906e+00,'test','failed','exit_code','exit code 3','z4f3jpie6t','z4f3jpie6t','2','debug',NULL,NULL,1,1,3,1.79869419679822826387e+09,1798694197.0,1798694197.0,NULL,NULL,NULL,0,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('c88xsxuzjr-0',1,'c88xsxuzjr',0,1,0,0,5.54477715492248535156e+00,4.49286198616027832031e+00,NULL,NULL,NULL,NULL,'jigibcaudi','jigibcaudi','3','debug',NULL,NULL,1,1,NULL,1.79869419789297199253e+09,1798694198.0,NULL,1.79869419968122911451e+09,NULL,NULL,1,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('c88xsxuzjr-1',1,'c88xsxuzjr',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_clusters (
	name TEXT NOT NULL, 
	epoch BIGINT NOT NULL, 
	lease_until DOUBLE NOT NULL, 
	next_poll_at DOUBLE NOT NULL, 
	clock DOUBLE NOT NULL, 
	nudged BOOLEAN NOT NULL, 
	sweep_wanted BOOLEAN NOT NULL, 
	drained BOOLEAN NOT NULL, 
	pace JSON NOT NULL, 
	reaped_event BIGINT NOT NULL, 
	observed_at DOUBLE, 
	reachable_since DOUBLE, 
	failing_since DOUBLE, 
	reaped_at DOUBLE, 
	error TEXT, 
	reap_summary TEXT, next_glance_at DOUBLE, shared_used_at DOUBLE, login_nodes JSON, 
	PRIMARY KEY (name)
);
INSERT INTO "hpc_clusters" VALUES('test',18,0.0,1.79869419987744188311e+09,5.54477715492248535156e+00,0,0,0,'{"submits": {}, "submitted_at": {"": 1798694197.892972}}',0,1.79869419967744183543e+09,1.79869419458270478253e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DOUBLE NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	why TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	job_id TEXT, 
	from_state TEXT, 
	to_state TEXT, 
	finding TEXT, 
	attempt INTEGER
);
INSERT INTO "hpc_events" VALUES(1,1.79869419415626192095e+09,'ab782wyt8h','test','submitting to test','test','ab782wyt8h-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(2,1.79869419453454613684e+09,'ab782wyt8h','test','submitted as 1','test','ab782wyt8h-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(3,1.7986941967935271263e+09,'ab782wyt8h','test','started on node01 as 1; exit code 0','test','ab782wyt8h-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(4,1.79869419680421042439e+09,'ab782wyt8h','test','submitting to test','test','ab782wyt8h-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(5,1.79869419682973957059e+09,'ab782wyt8h','test','submitted as 2','test','ab782wyt8h-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(6,1.79869419762547540662e+09,'ab782wyt8h','test','started on node01 as 2; exit code 3','test','ab782wyt8h-1','queued','failed',NULL,1);
INSERT INTO "hpc_events" VALUES(7,1.79869419777787089348e+09,'ab782wyt8h','test','collected into /recorded/hpc-results/ended/run0-ab782wyt8h','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(8,1.79869419783329868313e+09,'ab782wyt8h','test','removed /recorded/scratch/ended-ab782wyt8h','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(9,1.79869419789985251429e+09,'c88xsxuzjr','test','submitting to test','test','c88xsxuzjr-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(10,1.79869419793227863311e+09,'c88xsxuzjr','test','submitted as 3','test','c88xsxuzjr-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(11,1.79869419863363814351e+09,'c88xsxuzjr','test','started on node01 as 3','test','c88xsxuzjr-0','queued','running',NULL,1);
CREATE TABLE hpc_facts (
	set_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	facts JSON NOT NULL, 
	PRIMARY KEY (set_id, digest)
);
INSERT INTO "hpc_facts" VALUES('ab782wyt8h','e07e8af5737b88a18e916676','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:0f0a5fab6d5f353426599e32b4341a42a46d1417fb973753204ebd6cf2ae8726", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
CREATE TABLE hpc_job_sets (
	id TEXT NOT NULL, 
	task_key TEXT, 
	experiment TEXT NOT NULL, 
	installation TEXT NOT NULL, 
	dag_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	generation INTEGER NOT NULL, 
	size INTEGER NOT NULL, 
	owner_misses INTEGER NOT NULL, 
	task_instance TEXT, 
	process TEXT, 
	user_name TEXT, 
	result_url TEXT, 
	result_state TEXT, 
	policy JSON NOT NULL, 
	labels JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	collected_at DOUBLE, step JSON, advice JSON, waits BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (task_key)
);
INSERT INTO "hpc_job_sets" VALUES('ab782wyt8h','["/recorded", "dag", "run0", "submit", -1]','ended','/recorded','dag','run0','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/ended/run0-ab782wyt8h','failed','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}}','{}',1.79869419403082394601e+09,1.7986941977756505012e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('c88xsxuzjr','["/recorded", "dag", "run1", "submit", -1]','in_flight','/recorded','dag','run1','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}}','{}',1.79869419783857035629e+09,NULL,NULL,NULL,0);
CREATE TABLE hpc_jobs (
	id TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	state TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	variant INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	request_sent INTEGER NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	request TEXT, 
	request_reason TEXT, 
	refusal TEXT, 
	state_clock DOUBLE NOT NULL, 
	paused BOOLEAN NOT NULL, 
	request_sent_at DOUBLE, 
	repeat INTEGER NOT NULL, 
	retries INTEGER NOT NULL, 
	reschedules INTEGER NOT NULL, 
	params JSON NOT NULL, 
	packed BOOLEAN NOT NULL, segment INTEGER, first_segment INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hpc_jobs" VALUES('ab782wyt8h-0','ab782wyt8h','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.63499927520751953125e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('ab782wyt8h-1','ab782wyt8h','test','failed',1,0,4,1,0,'exit_code','exit code 3',NULL,NULL,NULL,3.46800827980041503906e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('c88xsxuzjr-0','c88xsxuzjr','test','running',0,0,5,1,0,NULL,NULL,NULL,NULL,NULL,4.49286198616027832031e+00,0,NULL,0,0,0,'{"N": 3}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('c88xsxuzjr-1','c88xsxuzjr','test','waiting',1,0,0,1,0,NULL,NULL,NULL,NULL,NULL,0.0,0,NULL,0,0,0,'{"N": 4}',0,NULL,0);
CREATE TABLE hpc_pilots (
	cluster TEXT NOT NULL, 
	name TEXT NOT NULL, 
	set_id TEXT, 
	failed_worker TEXT, 
	pause_reason TEXT, 
	min INTEGER, 
	max INTEGER, 
	failing_since DOUBLE, 
	paused_until DOUBLE, 
	PRIMARY KEY (cluster, name)
);
CREATE TABLE "hpc_placements" (
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	variants JSON NOT NULL, 
	directory TEXT, 
	staged BOOLEAN NOT NULL, 
	blocked_until DOUBLE, 
	removed_at DOUBLE, 
	used_at DOUBLE, 
	pilot TEXT, 
	pool TEXT, mask_key TEXT, provenance JSON, 
	PRIMARY KEY (set_id, cluster)
);
INSERT INTO "hpc_placements" VALUES('ab782wyt8h','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/ended-ab782wyt8h',1,NULL,1.79869419782852959632e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:0f0a5fab6d5f353426599e32b4341a42a46d1417fb973753204ebd6cf2ae8726"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('c88xsxuzjr','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/in_flight-c88xsxuzjr',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:f8ef2fcd467d41c366f5e40286da9a76a580ba743968ba793a7e16d3fb449263"], "inputs": {}, "source": null}');
CREATE TABLE hpc_samples (
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	point TEXT NOT NULL, 
	metric TEXT NOT NULL, 
	experiment TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	params JSON NOT NULL, 
	at DOUBLE NOT NULL, 
	accepted BOOLEAN NOT NULL, 
	value DOUBLE, 
	baseline DOUBLE, 
	low DOUBLE, 
	high DOUBLE, 
	unit TEXT, facts TEXT, 
	PRIMARY KEY (set_id, cluster, point, metric)
);
INSERT INTO "hpc_samples" VALUES('ab782wyt8h','test','d657780253c3515557f43a57','speed','ended','no_baseline','{"N": 1}',1.79869419403082394601e+09,0,100.0,NULL,NULL,NULL,'MB/s','e07e8af5737b88a18e916676');
CREATE TABLE hpc_schema_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT hpc_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "hpc_schema_version" VALUES('0007');
CREATE TABLE hpc_set_aside (
	set_id TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	step TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	since DOUBLE NOT NULL, 
	retry_at DOUBLE NOT NULL, 
	PRIMARY KEY (set_id, subject, cluster, step)
);
CREATE TABLE hpc_worker_attempts (
	tracked_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	set_id TEXT NOT NULL, 
	submit_tries INTEGER DEFAULT '0' NOT NULL, 
	heartbeat INTEGER DEFAULT '0' NOT NULL, 
	missing_polls INTEGER DEFAULT '0' NOT NULL, 
	output_bytes BIGINT DEFAULT '0' NOT NULL, 
	life_clock DOUBLE DEFAULT '0' NOT NULL, 
	output_clock DOUBLE DEFAULT '0' NOT NULL, 
	cluster TEXT, 
	state TEXT, 
	reason TEXT, 
	detail TEXT, 
	token TEXT, 
	allocation TEXT, 
	batch_id TEXT, 
	queue TEXT, 
	account TEXT, 
	array_index INTEGER, 
	nodes INTEGER, 
	cpus INTEGER, 
	exit_code INTEGER, 
	submitted_at DOUBLE, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	heartbeat_at DOUBLE, 
	missing_clock DOUBLE, 
	walltime_limit_s BIGINT, 
	walltime_s BIGINT, 
	cpu_s BIGINT, 
	memory_bytes BIGINT, 
	virtual_memory_bytes BIGINT, 
	hosts JSON, memory_limit_bytes BIGINT, 
	PRIMARY KEY (tracked_id, number)
);
CREATE TABLE hpc_workers (
	id TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	state TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	variant INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	request_sent INTEGER NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	request TEXT, 
	request_reason TEXT, 
	refusal TEXT, 
	state_clock DOUBLE NOT NULL, 
	paused BOOLEAN NOT NULL, 
	request_sent_at DOUBLE, 
	PRIMARY KEY (id)
);
CREATE INDEX hpc_events_by_set ON hpc_events (set_id, job_id);
CREATE INDEX hpc_job_sets_by_run ON hpc_job_sets (dag_id, run_id);
CREATE INDEX hpc_job_sets_by_source ON hpc_job_sets (dag_id, experiment, user_name, installation);
CREATE INDEX hpc_job_sets_by_time ON hpc_job_sets (created_at, id, installation, dag_id, experiment, user_name);
CREATE INDEX hpc_samples_by_series ON hpc_samples (experiment, cluster, point, metric, at);
CREATE INDEX hpc_jobs_by_state ON hpc_jobs (state, cluster, packed);
CREATE INDEX hpc_jobs_by_set ON hpc_jobs (set_id, state, position);
CREATE INDEX hpc_workers_by_state ON hpc_workers (state, cluster);
CREATE INDEX hpc_workers_by_set ON hpc_workers (set_id, state, position);
CREATE INDEX hpc_attempts_by_set ON hpc_attempts (set_id);
CREATE INDEX hpc_worker_attempts_by_set ON hpc_worker_attempts (set_id);
CREATE INDEX hpc_placements_present ON hpc_placements (cluster, removed_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('hpc_events',11);
COMMIT;

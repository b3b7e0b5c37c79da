BEGIN TRANSACTION;
CREATE TABLE hpc_attempts (
	job_id TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	token TEXT, 
	batch_id TEXT, 
	queue TEXT, 
	account TEXT, 
	nodes INTEGER, 
	cpus INTEGER, 
	exit_code INTEGER, 
	submitted_at DOUBLE, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	walltime_s BIGINT, 
	cpu_s BIGINT, 
	memory_bytes BIGINT, 
	virtual_memory_bytes BIGINT, 
	PRIMARY KEY (job_id, attempt)
);
INSERT INTO "hpc_attempts" VALUES('vuieeqxmns-0',1,'vuieeqxmns','test','batch','succeeded',NULL,'exit code 0','d8ms5i8fgb','1','debug',NULL,1,1,0,1.79821124474551391602e+09,1798211247.0,1798211247.0,0,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('vuieeqxmns-1',1,'vuieeqxmns','test','batch','failed','exit_code','exit code 3','hynb78wixi','2','debug',NULL,1,1,3,1.79821124765333175657e+09,1798211248.0,1798211248.0,0,0,NULL,NULL);
CREATE TABLE hpc_carriers (
	token TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "hpc_carriers" VALUES('d8ms5i8fgb','vuieeqxmns','test');
INSERT INTO "hpc_carriers" VALUES('hynb78wixi','vuieeqxmns','test');
INSERT INTO "hpc_carriers" VALUES('esywtdkfww','jx4sf7j3r7','test');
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
	reap_summary TEXT, 
	PRIMARY KEY (name)
);
INSERT INTO "hpc_clusters" VALUES('test',23,0.0,1.79821125092550230021e+09,5.98768973350524902343e+00,0,0,0,'{"submits": {}, "submitted_at": {"": 1798211248.9030333}}',0,1.79821125072550225256e+09,1.79821124473781251908e+09,NULL,NULL,NULL,NULL);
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
INSERT INTO "hpc_events" VALUES(1,1.79821124474839353561e+09,'vuieeqxmns','test','submitting to test','test','vuieeqxmns-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(2,1.79821124477899479867e+09,'vuieeqxmns','test','submitted as 1','test','vuieeqxmns-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(3,1.7982112476455698013e+09,'vuieeqxmns','test','started on node01 as 1; exit code 0','test','vuieeqxmns-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(4,1.79821124765598106386e+09,'vuieeqxmns','test','submitting to test','test','vuieeqxmns-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(5,1.7982112476815991401e+09,'vuieeqxmns','test','submitted as 2','test','vuieeqxmns-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(6,1.79821124868960261346e+09,'vuieeqxmns','test','started on node01 as 2; exit code 3','test','vuieeqxmns-1','queued','failed',NULL,1);
INSERT INTO "hpc_events" VALUES(7,1.7982112488024969101e+09,'vuieeqxmns','test','collected into /recorded/hpc-results/ended/run0-vuieeqxmns','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(8,1.79821124884060931205e+09,'vuieeqxmns','test','removed /recorded/scratch/ended-vuieeqxmns','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(9,1.79821124890840935701e+09,'jx4sf7j3r7','test','submitting to test','test','jx4sf7j3r7-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(10,1.79821124894770669943e+09,'jx4sf7j3r7','test','submitted as 3','test','jx4sf7j3r7-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(11,1.79821124945730185509e+09,'jx4sf7j3r7','test','the scheduler started it','test','jx4sf7j3r7-0','queued','running',NULL,1);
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
	handling JSON NOT NULL, 
	labels JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	collected_at DOUBLE, 
	PRIMARY KEY (id), 
	UNIQUE (task_key)
);
INSERT INTO "hpc_job_sets" VALUES('vuieeqxmns','["/recorded", "dag", "run0", "submit", -1]','ended','/recorded','dag','run0','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/ended/run0-vuieeqxmns','failed','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}}','{}',1.79821124467298030851e+09,1.79821124879996490481e+09);
INSERT INTO "hpc_job_sets" VALUES('jx4sf7j3r7','["/recorded", "dag", "run1", "submit", -1]','in_flight','/recorded','dag','run1','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}}','{}',1.79821124884491944317e+09,NULL);
CREATE TABLE hpc_jobs (
	id TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	token TEXT, 
	batch_id TEXT, 
	queue TEXT, 
	account TEXT, 
	nodes INTEGER, 
	cpus INTEGER, 
	exit_code INTEGER, 
	submitted_at DOUBLE, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	walltime_s BIGINT, 
	cpu_s BIGINT, 
	memory_bytes BIGINT, 
	virtual_memory_bytes BIGINT, 
	position INTEGER NOT NULL, 
	repeat INTEGER NOT NULL, 
	variant INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	retries INTEGER NOT NULL, 
	reschedules INTEGER NOT NULL, 
	submit_tries INTEGER NOT NULL, 
	request_sent INTEGER NOT NULL, 
	missing_polls INTEGER NOT NULL, 
	heartbeat INTEGER NOT NULL, 
	state_clock DOUBLE NOT NULL, 
	life_clock DOUBLE NOT NULL, 
	output_clock DOUBLE NOT NULL, 
	params JSON NOT NULL, 
	paused BOOLEAN NOT NULL, 
	output_bytes BIGINT NOT NULL, 
	carrier TEXT, 
	request TEXT, 
	request_reason TEXT, 
	refusal TEXT, 
	request_sent_at DOUBLE, 
	missing_clock DOUBLE, 
	heartbeat_at DOUBLE, 
	slot INTEGER, 
	walltime_limit_s BIGINT, 
	hosts JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "hpc_jobs" VALUES('vuieeqxmns-0','vuieeqxmns','test','batch','succeeded',NULL,'exit code 0','d8ms5i8fgb','1','debug',NULL,1,1,0,1.79821124474551391602e+09,1798211247.0,1798211247.0,0,0,NULL,NULL,0,0,0,4,1,0,0,0,0,0,0,2.90093874931335449218e+00,2.90093874931335449218e+00,2.90093874931335449218e+00,'{"N": 1}',0,0,'d8ms5i8fgb',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('vuieeqxmns-1','vuieeqxmns','test','batch','failed','exit_code','exit code 3','hynb78wixi','2','debug',NULL,1,1,3,1.79821124765333175657e+09,1798211248.0,1798211248.0,0,0,NULL,NULL,1,0,0,4,1,0,0,0,0,0,0,3.94360804557800292968e+00,3.94360804557800292968e+00,3.94360804557800292968e+00,'{"N": 2}',0,0,'hynb78wixi',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('jx4sf7j3r7-0','jx4sf7j3r7','test','batch','running',NULL,NULL,'esywtdkfww','3','debug',NULL,1,1,NULL,1.79821124890633296964e+09,1798211249.0,NULL,1,NULL,NULL,NULL,0,0,0,6,1,0,0,0,0,0,1,4.70532393455505371093e+00,5.98768973350524902343e+00,4.93994998931884765625e+00,'{"N": 3}',0,0,'esywtdkfww',NULL,NULL,NULL,NULL,NULL,1.79821125075333786008e+09,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('jx4sf7j3r7-1','jx4sf7j3r7','test','batch','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,0,1,0,0,0,0,0,0,0.0,0.0,0.0,'{"N": 4}',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_placements (
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	variants JSON NOT NULL, 
	lanes INTEGER NOT NULL, 
	directory TEXT, 
	staged BOOLEAN NOT NULL, 
	blocked_until DOUBLE, 
	removed_at DOUBLE, 
	PRIMARY KEY (set_id, cluster)
);
INSERT INTO "hpc_placements" VALUES('vuieeqxmns','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/ended-vuieeqxmns',1,NULL,1.79821124883785486226e+09);
INSERT INTO "hpc_placements" VALUES('jx4sf7j3r7','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/in_flight-jx4sf7j3r7',1,NULL,NULL);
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
	unit TEXT, 
	PRIMARY KEY (set_id, cluster, point, metric)
);
INSERT INTO "hpc_samples" VALUES('vuieeqxmns','test','d657780253c3515557f43a57','speed','ended','no_baseline','{"N": 1}',1.79821124467298030851e+09,0,100.0,NULL,NULL,NULL,'MB/s');
CREATE TABLE hpc_schema_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT hpc_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "hpc_schema_version" VALUES('0001');
CREATE INDEX hpc_attempts_by_set ON hpc_attempts (set_id);
CREATE INDEX hpc_events_by_set ON hpc_events (set_id, job_id);
CREATE INDEX hpc_job_sets_by_run ON hpc_job_sets (dag_id, run_id);
CREATE INDEX hpc_job_sets_by_source ON hpc_job_sets (dag_id, experiment, user_name, installation);
CREATE INDEX hpc_job_sets_by_time ON hpc_job_sets (created_at, id, installation, dag_id, experiment, user_name);
CREATE INDEX hpc_jobs_by_set ON hpc_jobs (set_id, state, kind, position);
CREATE INDEX hpc_jobs_by_state ON hpc_jobs (state, cluster);
CREATE INDEX hpc_placements_present ON hpc_placements (cluster, removed_at);
CREATE INDEX hpc_samples_by_series ON hpc_samples (experiment, cluster, point, metric, at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('hpc_events',11);
COMMIT;

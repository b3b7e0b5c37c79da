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
INSERT INTO "hpc_attempts" VALUES('tcnq8hrrra-0',1,'tcnq8hrrra','test','batch','succeeded',NULL,'exit code 0','ugpmngfksq','1','debug',NULL,1,1,0,1.79820863482091593743e+09,1798208635.0,1798208635.0,0,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('tcnq8hrrra-1',1,'tcnq8hrrra','test','batch','failed','exit_code','exit code 3','vcxu3mb4ay','2','debug',NULL,1,1,3,1.79820863644207239151e+09,1798208636.0,1798208636.0,0,0,NULL,NULL);
CREATE TABLE hpc_carriers (
	token TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "hpc_carriers" VALUES('ugpmngfksq','tcnq8hrrra','test');
INSERT INTO "hpc_carriers" VALUES('vcxu3mb4ay','tcnq8hrrra','test');
INSERT INTO "hpc_carriers" VALUES('r4cn8qnern','gzid567z86','test');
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
	failing_since DOUBLE, 
	reaped_at DOUBLE, 
	error TEXT, 
	reap_summary TEXT, 
	PRIMARY KEY (name)
);
INSERT INTO "hpc_clusters" VALUES('test',13,0.0,1.79820864145060038564e+09,6.54688835144043,0,0,0,'{"submits": {}, "submitted_at": {"": 1798208638.9341445}}',0,1.798208641250600338e+09,NULL,NULL,NULL,NULL);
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
INSERT INTO "hpc_events" VALUES(1,1.79820863485459184649e+09,'tcnq8hrrra','test','submitting to test','test','tcnq8hrrra-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(2,1.79820863506187701222e+09,'tcnq8hrrra','test','submitted as 1','test','tcnq8hrrra-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(3,1.79820863591187715528e+09,'tcnq8hrrra','test','started on node01 as 1','test','tcnq8hrrra-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(4,1.79820863637282133103e+09,'tcnq8hrrra','test','exit code 0','test','tcnq8hrrra-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(5,1.79820863648210167882e+09,'tcnq8hrrra','test','submitting to test','test','tcnq8hrrra-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(6,1.79820863661202812199e+09,'tcnq8hrrra','test','submitted as 2','test','tcnq8hrrra-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(7,1.79820863688765740398e+09,'tcnq8hrrra','test','started on node01 as 2','test','tcnq8hrrra-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(8,1.79820863744220852849e+09,'tcnq8hrrra','test','exit code 3','test','tcnq8hrrra-1','running','failed',NULL,1);
INSERT INTO "hpc_events" VALUES(9,1.79820863841573762896e+09,'tcnq8hrrra','test','collected into /recorded/hpc-results/ended/run0-tcnq8hrrra','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(10,1.79820863866464972493e+09,'tcnq8hrrra','test','removed /recorded/scratch/ended-tcnq8hrrra','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(11,1.79820863895474886899e+09,'gzid567z86','test','submitting to test','test','gzid567z86-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(12,1.79820863910841488835e+09,'gzid567z86','test','submitted as 3','test','gzid567z86-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(13,1.79820863974530100824e+09,'gzid567z86','test','the scheduler started it','test','gzid567z86-0','queued','running',NULL,1);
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
INSERT INTO "hpc_job_sets" VALUES('tcnq8hrrra','["/recorded", "dag", "run0", "submit", -1]','ended','/recorded','dag','run0','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/ended/run0-tcnq8hrrra','failed','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}}','{}',1.79820863416226768495e+09,1.79820863839074158671e+09);
INSERT INTO "hpc_job_sets" VALUES('gzid567z86','["/recorded", "dag", "run1", "submit", -1]','in_flight','/recorded','dag','run1','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}}','{}',1.79820863868606901168e+09,NULL);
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
INSERT INTO "hpc_jobs" VALUES('tcnq8hrrra-0','tcnq8hrrra','test','batch','succeeded',NULL,'exit code 0','ugpmngfksq','1','debug',NULL,1,1,0,1.79820863482091593743e+09,1798208635.0,1798208635.0,0,0,NULL,NULL,0,0,0,5,1,0,0,0,0,0,0,1.63023710250854492187e+00,1.14103817939758300781e+00,1.14103817939758300781e+00,'{"N": 1}',0,0,'ugpmngfksq',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('tcnq8hrrra-1','tcnq8hrrra','test','batch','failed','exit_code','exit code 3','vcxu3mb4ay','2','debug',NULL,1,1,3,1.79820863644207239151e+09,1798208636.0,1798208636.0,0,0,NULL,NULL,1,0,0,4,1,0,0,0,0,0,0,2.68360567092895507812e+00,2.13907790184021,2.13907790184021,'{"N": 2}',0,0,'vcxu3mb4ay',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('gzid567z86-0','gzid567z86','test','batch','running',NULL,NULL,'r4cn8qnern','3','debug',NULL,1,1,NULL,1.79820863895311784741e+09,1798208639.0,NULL,1,NULL,NULL,NULL,0,0,0,6,1,0,0,0,0,0,1,5.01516366004943847656e+00,6.54688835144043,5.39697360992431640625e+00,'{"N": 3}',0,0,'r4cn8qnern',NULL,NULL,NULL,NULL,NULL,1.7982086412618029118e+09,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('gzid567z86-1','gzid567z86','test','batch','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,0,1,0,0,0,0,0,0,0.0,0.0,0.0,'{"N": 4}',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "hpc_placements" VALUES('tcnq8hrrra','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/ended-tcnq8hrrra',1,NULL,1.79820863864779567718e+09);
INSERT INTO "hpc_placements" VALUES('gzid567z86','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/in_flight-gzid567z86',1,NULL,NULL);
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
INSERT INTO "hpc_samples" VALUES('tcnq8hrrra','test','d657780253c3515557f43a57','speed','ended','no_baseline','{"N": 1}',1.79820863416226768495e+09,0,100.0,NULL,NULL,NULL,'MB/s');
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
INSERT INTO "sqlite_sequence" VALUES('hpc_events',13);
COMMIT;

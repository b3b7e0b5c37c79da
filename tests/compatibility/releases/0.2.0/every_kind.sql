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
INSERT INTO "hpc_allocations" VALUES('5air7vrapb','wkk2vg3p9u','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('59duqvqmid','wkk2vg3p9u','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('zet6s7dn8t','wkk2vg3p9u','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('dx2bhju9tu','uwadd4yz5b','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('6r7e3x9wt4','uwadd4yz5b','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('pmyr4kbcz2','risryqkmnk','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('pa7rdhk8tc','risryqkmnk','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('fd7bt8jnai','n73gtyumi5','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('7262tvixf3','n73gtyumi5','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('rmgb4tj2jd','rsskyez6hm','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('6cau94yc52','gh6bs9m6c3','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('fiw9juyqcx','pu33han6xi','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('rtftjm77ed','q8a8edf6wz','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('4tttsainh4','t65u5rii63','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('ubjcyj2yad','5xrmpb6y3a','test','worker',0,'[]');
INSERT INTO "hpc_allocations" VALUES('and84p8ib6','bf83vbsjzm','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('wnu49htxuf','2uu7hf7fxr','test','job',0,'[]');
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
INSERT INTO "hpc_attempts" VALUES('wkk2vg3p9u-0',1,'wkk2vg3p9u',0,0,0,0,3.19647979736328125e+00,3.19647979736328125e+00,'test','succeeded',NULL,'exit code 0','5air7vrapb','5air7vrapb','1','debug',NULL,NULL,1,1,0,1.7986757251558377743e+09,1798675728.0,1798675729.0,NULL,NULL,NULL,2,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('wkk2vg3p9u-1',1,'wkk2vg3p9u',0,1,0,10,4.1007061004638671875e+00,4.1007061004638671875e+00,'test','failed','exit_code','exit code 1','59duqvqmid','59duqvqmid','2','debug',NULL,NULL,1,1,1,1.7986757251558377743e+09,1798675728.0,1798675729.0,1.79867572925439667703e+09,NULL,NULL,2,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('wkk2vg3p9u-1',2,'wkk2vg3p9u',0,1,0,10,5.98814487457275390625e+00,5.98814487457275390625e+00,'test','succeeded',NULL,'exit code 0','zet6s7dn8t','zet6s7dn8t','3','debug',NULL,NULL,1,1,0,1798675729.27901,1798675730.0,1798675731.0,1.79867573114176869395e+09,NULL,NULL,2,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('uwadd4yz5b-0',1,'uwadd4yz5b',0,17,0,0,2.41207408905029296875e+01,7.081569671630859375e+00,NULL,NULL,NULL,NULL,'dx2bhju9tu','dx2bhju9tu','4','debug',NULL,NULL,1,1,NULL,1.79867573126980614655e+09,1798675732.0,NULL,1.79867574927478170391e+09,NULL,NULL,17,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('uwadd4yz5b-1',1,'uwadd4yz5b',0,17,0,0,2.41207408905029296875e+01,7.081569671630859375e+00,NULL,NULL,NULL,NULL,'6r7e3x9wt4','6r7e3x9wt4','5','debug',NULL,NULL,1,1,NULL,1.79867573126980614655e+09,1798675732.0,NULL,1.79867574927478170391e+09,NULL,NULL,17,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('risryqkmnk-0',1,'risryqkmnk',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'pmyr4kbcz2','pmyr4kbcz2','6','debug',NULL,NULL,1,1,NULL,1.79867573227499961854e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('risryqkmnk-1',1,'risryqkmnk',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'pa7rdhk8tc','pa7rdhk8tc','7','debug',NULL,NULL,1,1,NULL,1.79867573227499961854e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('n73gtyumi5-0',1,'n73gtyumi5',0,1,0,10,9.10022640228271484375e+00,9.10022640228271484375e+00,'test','succeeded',NULL,'exit code 0','tzbyv9z4iz','fd7bt8jnai','8_0','debug',NULL,0,1,1,0,1.79867573267375683784e+09,1798675733.0,1798675734.0,1.79867573425388526916e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('n73gtyumi5-1',1,'n73gtyumi5',0,0,0,0,7.94438147544860839843e+00,7.94438147544860839843e+00,'test','failed','exit_code','exit code 1','9b8xfcwypp','fd7bt8jnai','8_1','debug',NULL,1,1,1,1,1.79867573267375683784e+09,1798675733.0,1798675734.0,NULL,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('n73gtyumi5-1',2,'n73gtyumi5',0,1,0,10,1.11501889228820800776e+01,1.11501889228820800776e+01,'test','succeeded',NULL,'exit code 0','7262tvixf3','7262tvixf3','10','debug',NULL,NULL,1,1,0,1.79867573427153778077e+09,1798675735.0,1798675736.0,1.79867573630366563795e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('rsskyez6hm-0',1,'rsskyez6hm',0,12,0,0,2.41207408905029296875e+01,1.22931499481201171879e+01,NULL,NULL,NULL,NULL,'9zndmyh64z','rmgb4tj2jd','11_0','debug',NULL,0,1,1,NULL,1.79867573639589691165e+09,1798675737.0,NULL,1.79867574927478170391e+09,NULL,NULL,12,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('rsskyez6hm-1',1,'rsskyez6hm',0,12,0,0,2.41207408905029296875e+01,1.22931499481201171879e+01,NULL,NULL,NULL,NULL,'64zhsui3hp','rmgb4tj2jd','11_1','debug',NULL,1,1,1,NULL,1.79867573639589691165e+09,1798675737.0,NULL,1.79867574927478170391e+09,NULL,NULL,12,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('gh6bs9m6c3-0',1,'gh6bs9m6c3',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'n9jwm5sc55','6cau94yc52','13_0','debug',NULL,0,1,1,NULL,1.79867573710864973065e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('gh6bs9m6c3-1',1,'gh6bs9m6c3',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'x4qsgbht57','6cau94yc52','13_1','debug',NULL,1,1,1,NULL,1.79867573710864973065e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('pu33han6xi-0',1,'pu33han6xi',0,0,0,0,1.30605282783508300779e+01,1.30605282783508300779e+01,'test','succeeded',NULL,'exit code 0','462893cknq','fiw9juyqcx','15','debug',NULL,NULL,1,1,0,1.79867573748890542985e+09,1798675738.0,1798675739.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('pu33han6xi-1',1,'pu33han6xi',0,0,0,0,1.40524163246154785156e+01,1.40524163246154785156e+01,'test','failed','exit_code','exit code 1','4rjk8hd4xe','fiw9juyqcx','15','debug',NULL,NULL,1,1,1,1.79867573748890542985e+09,1798675739.0,1798675740.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('pu33han6xi-1',2,'pu33han6xi',0,0,0,0,1.68419954776763916015e+01,1.68419954776763916015e+01,'test','succeeded',NULL,'exit code 0','pni4a7citj','fiw9juyqcx','15','debug',NULL,NULL,1,1,0,1.79867574143536901472e+09,1798675741.0,1798675742.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('q8a8edf6wz-0',1,'q8a8edf6wz',0,3,0,0,2.41207408905029296875e+01,1.99814910888671875e+01,NULL,NULL,NULL,NULL,'222xe9k4ci','rtftjm77ed','16','debug',NULL,NULL,1,1,NULL,1.79867574428290605539e+09,1798675745.0,NULL,1.79867574927478170391e+09,NULL,NULL,3,NULL,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('q8a8edf6wz-1',1,'q8a8edf6wz',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'pvc8itsdwy',NULL,NULL,NULL,NULL,NULL,1,1,NULL,1.79867574428290605539e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('t65u5rii63-0',1,'t65u5rii63',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('t65u5rii63-1',1,'t65u5rii63',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'x7azcy5riz',NULL,NULL,NULL,NULL,NULL,1,1,NULL,1.79867574526092076307e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('6v2uce5mr3-0',1,'6v2uce5mr3',0,0,0,0,0.0,0.0,'test','cancelled','user','it was cancelled: requested by test',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.79867574545363640781e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('xak9m6g2rg-0',1,'xak9m6g2rg',0,0,0,0,21.2523672580719,21.2523672580719,'test','failed','checkpoint','exit code 85','gv2ykk87xk','ubjcyj2yad','18','debug',NULL,NULL,1,1,85,1.79867574555713915823e+09,1798675746.0,1798675746.0,NULL,NULL,600,0,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('xak9m6g2rg-0',2,'xak9m6g2rg',0,1,0,0,2.33176708221435546875e+01,2.23300845623016357426e+01,NULL,NULL,NULL,NULL,'4p67qc25un','ubjcyj2yad','18','debug',NULL,NULL,1,1,NULL,1.79867574724356985094e+09,1798675747.0,NULL,1.79867574847102546691e+09,NULL,600,1,NULL,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('bf83vbsjzm-0',1,'bf83vbsjzm',0,0,0,0,2.3092287063598632812e+01,2.3092287063598632812e+01,'test','succeeded',NULL,'exit code 0','and84p8ib6','and84p8ib6','19','debug',NULL,NULL,1,1,0,1.79867574776112246516e+09,1798675748.0,1798675748.0,NULL,NULL,NULL,0,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('2uu7hf7fxr-0',1,'2uu7hf7fxr',0,0,0,0,2.41207408905029296875e+01,2.41207408905029296875e+01,'test','succeeded',NULL,'exit code 0','wnu49htxuf','wnu49htxuf','20','debug',NULL,NULL,1,1,0,1.79867574851510715486e+09,1798675749.0,1798675749.0,NULL,NULL,NULL,0,0,NULL,NULL,'["localhost"]',NULL);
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
INSERT INTO "hpc_clusters" VALUES('test',84,0.0,1.79867574947213244439e+09,2.41207408905029296875e+01,0,0,0,'{"submits": {}, "submitted_at": {"": 1798675748.5151072}}',0,1.79867574927213239675e+09,1.7986757254141919613e+09,NULL,NULL,NULL,NULL,1.79867575013203501695e+09,NULL,NULL);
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
INSERT INTO "hpc_events" VALUES(1,1.79867572516309142107e+09,'wkk2vg3p9u','test','submitting to test','test','wkk2vg3p9u-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(2,1.79867572516309142107e+09,'wkk2vg3p9u','test','submitting to test','test','wkk2vg3p9u-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(3,1.79867572539016962055e+09,'wkk2vg3p9u','test','submitted as 1','test','wkk2vg3p9u-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(4,1.79867572539016962055e+09,'wkk2vg3p9u','test','submitted as 2','test','wkk2vg3p9u-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(5,1.79867572542094898225e+09,'wkk2vg3p9u','test','Priority','test','wkk2vg3p9u-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(6,1.79867572835273313528e+09,'wkk2vg3p9u','test','started on node01 as 1','test','wkk2vg3p9u-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(7,1.79867572835273313528e+09,'wkk2vg3p9u','test','started on node01 as 2','test','wkk2vg3p9u-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(8,1.79867572927516937257e+09,'wkk2vg3p9u','test','exit code 0','test','wkk2vg3p9u-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(9,1.79867572927516937257e+09,'wkk2vg3p9u','test','exit code 1; attempt 2: retrying after exit_code','test','wkk2vg3p9u-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(10,1.79867572928474140172e+09,'wkk2vg3p9u','test','submitting to test','test','wkk2vg3p9u-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(11,1.79867572930817270276e+09,'wkk2vg3p9u','test','submitted as 3','test','wkk2vg3p9u-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(12,1.79867573044802665704e+09,'wkk2vg3p9u','test','started on node01 as 3','test','wkk2vg3p9u-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(13,1.79867573115581727031e+09,'wkk2vg3p9u','test','exit code 0','test','wkk2vg3p9u-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(14,1.7986757312327325344e+09,'wkk2vg3p9u','test','collected into /recorded/hpc-results/measured/run0-wkk2vg3p9u','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(15,1.79867573127343082428e+09,'uwadd4yz5b','test','submitting to test','test','uwadd4yz5b-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(16,1.79867573127343082428e+09,'uwadd4yz5b','test','submitting to test','test','uwadd4yz5b-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(17,1.79867573129847550393e+09,'uwadd4yz5b','test','submitted as 4','test','uwadd4yz5b-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(18,1.79867573129847550393e+09,'uwadd4yz5b','test','submitted as 5','test','uwadd4yz5b-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(19,1.79867573137089967723e+09,'uwadd4yz5b','test','Priority','test','uwadd4yz5b-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(20,1.79867573223613142971e+09,'uwadd4yz5b','test','started on node01 as 4','test','uwadd4yz5b-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(21,1.79867573223613142971e+09,'uwadd4yz5b','test','started on node01 as 5','test','uwadd4yz5b-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(22,1.79867573227888631823e+09,'risryqkmnk','test','submitting to test','test','risryqkmnk-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(23,1.79867573227888631823e+09,'risryqkmnk','test','submitting to test','test','risryqkmnk-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(24,1.7986757323048689365e+09,'risryqkmnk','test','submitted as 6','test','risryqkmnk-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(25,1.7986757323048689365e+09,'risryqkmnk','test','submitted as 7','test','risryqkmnk-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(26,1.7986757323103384972e+09,'risryqkmnk','test','hold requested','test','risryqkmnk-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(27,1.79867573233411669727e+09,'risryqkmnk','test','BeginTime','test','risryqkmnk-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(28,1.79867573263320922852e+09,'risryqkmnk','test','held by the user; JobHeldUser','test','risryqkmnk-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(29,1.79867573263320922852e+09,'risryqkmnk','test','BeginTime','test','risryqkmnk-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(30,1.79867573267757391926e+09,'n73gtyumi5','test','submitting to test','test','n73gtyumi5-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(31,1.79867573267757391926e+09,'n73gtyumi5','test','submitting to test','test','n73gtyumi5-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(32,1.79867573269758939747e+09,'n73gtyumi5','test','submitted as 8_0','test','n73gtyumi5-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(33,1.79867573269758939747e+09,'n73gtyumi5','test','submitted as 8_1','test','n73gtyumi5-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(34,1.79867573310146427155e+09,'n73gtyumi5','test','started on node01 as 8_0','test','n73gtyumi5-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(35,1.79867573310146427155e+09,'n73gtyumi5','test','started on node01 as 8_1','test','n73gtyumi5-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(36,1.79867573426792287825e+09,'n73gtyumi5','test','exit code 0','test','n73gtyumi5-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(37,1.79867573426792287825e+09,'n73gtyumi5','test','exit code 1; attempt 2: retrying after exit_code','test','n73gtyumi5-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(38,1.79867573427541279796e+09,'n73gtyumi5','test','submitting to test','test','n73gtyumi5-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(39,1.7986757342967276573e+09,'n73gtyumi5','test','submitted as 10','test','n73gtyumi5-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(40,1.79867573512208628653e+09,'n73gtyumi5','test','started on node01 as 10','test','n73gtyumi5-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(41,1798675736.31725,'n73gtyumi5','test','exit code 0','test','n73gtyumi5-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(42,1.79867573636775279037e+09,'n73gtyumi5','test','collected into /recorded/hpc-results/measured/run3-n73gtyumi5','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(43,1.79867573639876818661e+09,'rsskyez6hm','test','submitting to test','test','rsskyez6hm-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(44,1.79867573639876818661e+09,'rsskyez6hm','test','submitting to test','test','rsskyez6hm-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(45,1.79867573641593027117e+09,'rsskyez6hm','test','submitted as 11_0','test','rsskyez6hm-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(46,1.79867573641593027117e+09,'rsskyez6hm','test','submitted as 11_1','test','rsskyez6hm-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(47,1.79867573706548643111e+09,'rsskyez6hm','test','the scheduler started it','test','rsskyez6hm-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(48,1.79867573706548643111e+09,'rsskyez6hm','test','the scheduler started it','test','rsskyez6hm-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(49,1.79867573711157870295e+09,'gh6bs9m6c3','test','submitting to test','test','gh6bs9m6c3-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(50,1.79867573711157870295e+09,'gh6bs9m6c3','test','submitting to test','test','gh6bs9m6c3-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(51,1.79867573712960314748e+09,'gh6bs9m6c3','test','submitted as 13_0','test','gh6bs9m6c3-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(52,1.79867573712960314748e+09,'gh6bs9m6c3','test','submitted as 13_1','test','gh6bs9m6c3-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(53,1.79867573713445782664e+09,'gh6bs9m6c3','test','hold requested','test','gh6bs9m6c3-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(54,1.79867573745020866392e+09,'gh6bs9m6c3','test','held by the user; JobHeldUser','test','gh6bs9m6c3-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(55,1.79867573749585938453e+09,'pu33han6xi','test','offered to the workers','test','pu33han6xi-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(56,1.79867573749585938453e+09,'pu33han6xi','test','offered to the workers','test','pu33han6xi-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(57,1.79867573751521563529e+09,'pu33han6xi','test','submitting to test','test','pu33han6xi-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(58,1.79867573753275895118e+09,'pu33han6xi','test','submitted as 15','test','pu33han6xi-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(59,1.79867573769018101689e+09,'gh6bs9m6c3','test','BeginTime','test','gh6bs9m6c3-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(60,1.79867573821683645251e+09,'pu33han6xi','test','started on node01 as 15','test','pu33han6xi-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(61,1.79867573821683645251e+09,'pu33han6xi','test','started on node01 as 15','test','pu33han6xi-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(62,1.79867573921008682249e+09,'pu33han6xi','test','started on node01 as 15','test','pu33han6xi-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(63,1.79867574142905712122e+09,'pu33han6xi','test','exit code 0','test','pu33han6xi-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(64,1.79867574142905712122e+09,'pu33han6xi','test','exit code 1; attempt 2: retrying after exit_code','test','pu33han6xi-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(65,1.7986757414426813125e+09,'pu33han6xi','test','offered to the workers','test','pu33han6xi-1','waiting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(66,1.79867574199814534187e+09,'pu33han6xi','test','started on node01 as 15','test','pu33han6xi-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(67,1.79867574416168856622e+09,'pu33han6xi','test','exit code 0','test','pu33han6xi-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(68,1.79867574416168856622e+09,'pu33han6xi','test','exit code 0','test','pu33han6xi-2','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(69,1.79867574423911786079e+09,'pu33han6xi','test','collected into /recorded/hpc-results/measured/run6-pu33han6xi','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(70,1.79867574429120492939e+09,'q8a8edf6wz','test','offered to the workers','test','q8a8edf6wz-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(71,1.79867574429120492939e+09,'q8a8edf6wz','test','offered to the workers','test','q8a8edf6wz-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(72,1.79867574431460022928e+09,'q8a8edf6wz','test','submitting to test','test','q8a8edf6wz-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(73,1.79867574433747410772e+09,'q8a8edf6wz','test','submitted as 16','test','q8a8edf6wz-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(74,1.79867574514052653306e+09,'q8a8edf6wz','test','started on node01 as 16','test','q8a8edf6wz-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(75,1.79867574514052653306e+09,'q8a8edf6wz','test','started on node01 as 16','test','q8a8edf6wz-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(76,1.79867574526987075806e+09,'t65u5rii63','test','offered to the workers','test','t65u5rii63-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(77,1.79867574526987075806e+09,'t65u5rii63','test','offered to the workers','test','t65u5rii63-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(78,1.79867574529507255557e+09,'t65u5rii63','test','submitting to test','test','t65u5rii63-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(79,1.79867574532122230534e+09,'t65u5rii63','test','submitted as 17','test','t65u5rii63-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(80,1.7986757453295943737e+09,'t65u5rii63','test','hold requested','test','t65u5rii63-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(81,1.79867574538757348063e+09,'t65u5rii63','test','taken back from the workers','test','t65u5rii63-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(82,1.79867574538757348063e+09,'t65u5rii63','test','BeginTime','test','t65u5rii63-2','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(83,1798675745.45622,'6v2uce5mr3','test','it was cancelled: requested by test','test','6v2uce5mr3-0','waiting','cancelled',NULL,1);
INSERT INTO "hpc_events" VALUES(84,1.79867574579332137113e+09,'xak9m6g2rg','test','offered to the pilot warm','test','xak9m6g2rg-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(85,1.79867574584063100815e+09,'5xrmpb6y3a','test','submitting to test','test','5xrmpb6y3a-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(86,1.7986757458607606888e+09,'5xrmpb6y3a','test','submitted as 18','test','5xrmpb6y3a-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(87,1.79867574612526321406e+09,'5xrmpb6y3a','test','started on node01 as 18','test','5xrmpb6y3a-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(88,1.79867574640884327888e+09,'xak9m6g2rg','test','started on node01 as 18','test','xak9m6g2rg-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(89,1798675747.21611,'xak9m6g2rg','test','exit code 85; it asked for 10m, and used 0s; attempt 2: going on with segment 1','test','xak9m6g2rg-0','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(90,1.79867574724971866608e+09,'xak9m6g2rg','test','offered to the pilot warm','test','xak9m6g2rg-0','waiting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(91,1.79867574748614954946e+09,'xak9m6g2rg','test','started on node01 as 18','test','xak9m6g2rg-0','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(92,1.79867574776590156558e+09,'bf83vbsjzm','test','submitting to test','test','bf83vbsjzm-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(93,1.7986757477836539745e+09,'bf83vbsjzm','test','submitted as 19','test','bf83vbsjzm-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(94,1.79867574826128816603e+09,'bf83vbsjzm','test','started on node01 as 19; exit code 0','test','bf83vbsjzm-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(95,1.79867574833979344374e+09,'bf83vbsjzm','test','collected into /recorded/hpc-results/study/study-bf83vbsjzm','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(96,1.79867574851986837384e+09,'2uu7hf7fxr','test','submitting to test','test','2uu7hf7fxr-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(97,1.79867574854085803034e+09,'2uu7hf7fxr','test','submitted as 20','test','2uu7hf7fxr-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(98,1.79867574928968977925e+09,'2uu7hf7fxr','test','started on node01 as 20; exit code 0','test','2uu7hf7fxr-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(99,1.79867574937187671662e+09,'2uu7hf7fxr','test','collected into /recorded/hpc-results/study/study-2uu7hf7fxr','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(100,1.79867574940613079072e+09,'2uu7hf7fxr','test','removed /recorded/scratch/study-2uu7hf7fxr','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(101,1.79867574943305182457e+09,'bf83vbsjzm','test','removed /recorded/scratch/study-bf83vbsjzm','test',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_facts (
	set_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	facts JSON NOT NULL, 
	PRIMARY KEY (set_id, digest)
);
INSERT INTO "hpc_facts" VALUES('wkk2vg3p9u','44f58be1e964577974ff3f11','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
INSERT INTO "hpc_facts" VALUES('n73gtyumi5','44f58be1e964577974ff3f11','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
INSERT INTO "hpc_facts" VALUES('pu33han6xi','46e6b3b80d1e786dd38ac8f2','{"hosts": ["node01"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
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
INSERT INTO "hpc_job_sets" VALUES('wkk2vg3p9u','["/recorded", "dag", "run0", "submit", -1]','measured','/recorded','dag','run0','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run0-wkk2vg3p9u','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "separate"}','{}',1.79867572510449409486e+09,1.79867573123102021215e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('uwadd4yz5b','["/recorded", "dag", "run1", "submit", -1]','running','/recorded','dag','run1','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79867573123735618586e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('risryqkmnk','["/recorded", "dag", "run2", "submit", -1]','queued','/recorded','dag','run2','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79867573224162435527e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('n73gtyumi5','["/recorded", "dag", "run3", "submit", -1]','measured','/recorded','dag','run3','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run3-n73gtyumi5','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "array"}','{}',1.79867573264154791828e+09,1798675736.36693,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('rsskyez6hm','["/recorded", "dag", "run4", "submit", -1]','running','/recorded','dag','run4','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79867573637104940413e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('gh6bs9m6c3','["/recorded", "dag", "run5", "submit", -1]','queued','/recorded','dag','run5','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79867573708232760432e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('pu33han6xi','["/recorded", "dag", "run6", "submit", -1]','measured','/recorded','dag','run6','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run6-pu33han6xi','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "packed"}','{}',1.79867573745887422559e+09,1.79867574423781752582e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('q8a8edf6wz','["/recorded", "dag", "run7", "submit", -1]','running','/recorded','dag','run7','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79867574424387288095e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('t65u5rii63','["/recorded", "dag", "run8", "submit", -1]','queued','/recorded','dag','run8','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79867574518417763706e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('6v2uce5mr3','["/recorded", "dag", "run9", "submit", -1]','cancelled','/recorded','dag','run9','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{}','{}',1.79867574542824554444e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('xak9m6g2rg','["/recorded", "dag", "run10", "submit", -1]','long','/recorded','dag','run10','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{"retry": {"grow": 2.0}, "checkpoint": {"segments": 3}, "submit_as": "packed"}','{}',1798675745.46944,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('5xrmpb6y3a','["/recorded", "", "5xrmpb6y3a", "warm", -1]','pilot_warm','/recorded','','5xrmpb6y3a','warm',-1,0,0,0,NULL,NULL,NULL,NULL,NULL,'{"submit_as": "packed"}','{}',1.79867574579736733434e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('bf83vbsjzm','["/recorded", "dag", "study", "first.submit", -1]','study','/recorded','dag','study','first.submit',-1,0,1,0,NULL,NULL,'tester','/recorded/hpc-results/study/study-bf83vbsjzm','succeeded','{}','{}',1.79867574753880429261e+09,1.79867574833858656887e+09,'{"name": "first", "graph": {"first": [], "second": ["first"]}, "needs": {}, "is_sweep": false, "values": {}, "continues": null, "whole_size": null, "replaces": [], "must_pass": []}','[]',0);
INSERT INTO "hpc_job_sets" VALUES('2uu7hf7fxr','["/recorded", "dag", "study", "second.submit", -1]','study','/recorded','dag','study','second.submit',-1,0,1,0,NULL,NULL,'tester','/recorded/hpc-results/study/study-2uu7hf7fxr','succeeded','{}','{}',1.7986757483474769592e+09,1.79867574937059116358e+09,'{"name": "second", "graph": {"first": [], "second": ["first"]}, "needs": {"first": "bf83vbsjzm"}, "is_sweep": false, "values": {}, "continues": null, "whole_size": null, "replaces": [], "must_pass": []}','[]',0);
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
INSERT INTO "hpc_jobs" VALUES('wkk2vg3p9u-0','wkk2vg3p9u','test','succeeded',0,0,5,1,0,NULL,'exit code 0',NULL,NULL,NULL,4.1007061004638671875e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('wkk2vg3p9u-1','wkk2vg3p9u','test','succeeded',1,0,10,2,0,NULL,'exit code 0',NULL,NULL,NULL,5.98814487457275390625e+00,0,NULL,0,1,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('uwadd4yz5b-0','uwadd4yz5b','test','running',0,0,21,1,0,NULL,NULL,NULL,NULL,NULL,7.081569671630859375e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('uwadd4yz5b-1','uwadd4yz5b','test','running',1,0,21,1,0,NULL,NULL,NULL,NULL,NULL,7.081569671630859375e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('risryqkmnk-0','risryqkmnk','test','held',0,0,6,1,0,NULL,'JobHeldUser',NULL,NULL,NULL,7.47666811943054199218e+00,1,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('risryqkmnk-1','risryqkmnk','test','queued',1,0,3,1,0,NULL,'BeginTime',NULL,NULL,NULL,7.081569671630859375e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('n73gtyumi5-0','n73gtyumi5','test','succeeded',0,0,5,1,0,NULL,'exit code 0',NULL,NULL,NULL,9.10022640228271484375e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('n73gtyumi5-1','n73gtyumi5','test','succeeded',1,0,10,2,0,NULL,'exit code 0',NULL,NULL,NULL,1.11501889228820800776e+01,0,NULL,0,1,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('rsskyez6hm-0','rsskyez6hm','test','running',0,0,17,1,0,NULL,NULL,NULL,NULL,NULL,1.19059410095214843748e+01,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('rsskyez6hm-1','rsskyez6hm','test','running',1,0,17,1,0,NULL,NULL,NULL,NULL,NULL,1.19059410095214843748e+01,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('gh6bs9m6c3-0','gh6bs9m6c3','test','held',0,0,6,1,0,NULL,'JobHeldUser',NULL,NULL,NULL,1.22931499481201171879e+01,1,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('gh6bs9m6c3-1','gh6bs9m6c3','test','queued',1,0,4,1,0,NULL,'BeginTime',NULL,NULL,NULL,1.19059410095214843748e+01,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('pu33han6xi-0','pu33han6xi','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,1.62695584297180175781e+01,0,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('pu33han6xi-1','pu33han6xi','test','succeeded',1,0,8,2,0,NULL,'exit code 0',NULL,NULL,NULL,1.89895493984222412109e+01,0,NULL,0,1,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('q8a8edf6wz-0','q8a8edf6wz','test','running',0,0,6,1,0,NULL,NULL,NULL,NULL,NULL,1.99814910888671875e+01,0,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('q8a8edf6wz-1','q8a8edf6wz','test','queued',1,0,1,1,0,NULL,NULL,NULL,NULL,NULL,1.89895493984222412109e+01,0,NULL,0,0,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('t65u5rii63-0','t65u5rii63','test','held',0,0,3,1,0,NULL,'taken back from the workers',NULL,NULL,NULL,2.02130501270294189448e+01,1,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('t65u5rii63-1','t65u5rii63','test','queued',1,0,1,1,0,NULL,NULL,NULL,NULL,NULL,1.99814910888671875e+01,0,NULL,0,0,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('6v2uce5mr3-0','6v2uce5mr3','test','cancelled',0,0,1,1,0,'user','it was cancelled: requested by test',NULL,NULL,NULL,2.02130501270294189448e+01,0,NULL,0,0,0,'{}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('xak9m6g2rg-0','xak9m6g2rg','test','running',0,0,8,2,0,NULL,NULL,NULL,NULL,NULL,2.23300845623016357426e+01,0,NULL,0,0,0,'{}',1,1,0);
INSERT INTO "hpc_jobs" VALUES('bf83vbsjzm-0','bf83vbsjzm','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.3092287063598632812e+01,0,NULL,0,0,0,'{}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('2uu7hf7fxr-0','2uu7hf7fxr','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.41207408905029296875e+01,0,NULL,0,0,0,'{}',0,NULL,0);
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
INSERT INTO "hpc_pilots" VALUES('test','warm','5xrmpb6y3a',NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "hpc_placements" VALUES('wkk2vg3p9u','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/measured-wkk2vg3p9u',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('uwadd4yz5b','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/running-uwadd4yz5b',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('risryqkmnk','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/queued-risryqkmnk',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('n73gtyumi5','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/measured-n73gtyumi5',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('rsskyez6hm','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/running-rsskyez6hm',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('gh6bs9m6c3','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/queued-gh6bs9m6c3',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('pu33han6xi','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/measured-pu33han6xi',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('q8a8edf6wz','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/running-q8a8edf6wz',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('t65u5rii63','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/queued-t65u5rii63',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('6v2uce5mr3','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/cancelled-6v2uce5mr3',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('xak9m6g2rg','test','[{"directives": ["#SBATCH --time=00:10:00"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": 600, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": ["SBATCH_TIMELIMIT"], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {"walltime": 1}, "origin": 0}, {"directives": ["#SBATCH --time=00:20:00"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": 1200, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": ["SBATCH_TIMELIMIT"], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/long-xak9m6g2rg',1,NULL,NULL,NULL,'warm',NULL,NULL,'{"scripts": ["sha256:1166145e380c72d0ac296615558a9517efaf2062d62f436136ed329d2847ee78", "sha256:1166145e380c72d0ac296615558a9517efaf2062d62f436136ed329d2847ee78"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('5xrmpb6y3a','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/pilot_warm-5xrmpb6y3a',1,NULL,NULL,NULL,'warm','bc76ddb7c69353f3',NULL,NULL);
INSERT INTO "hpc_placements" VALUES('bf83vbsjzm','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/study-bf83vbsjzm',1,NULL,1.7986757494318945408e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('2uu7hf7fxr','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": ["first/"], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/study-2uu7hf7fxr',1,NULL,1.7986757494027037621e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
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
INSERT INTO "hpc_samples" VALUES('wkk2vg3p9u','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79867572510449409486e+09,0,100.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('wkk2vg3p9u','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79867572510449409486e+09,0,200.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('n73gtyumi5','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79867573264154791828e+09,0,100.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('n73gtyumi5','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79867573264154791828e+09,0,200.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('pu33han6xi','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79867573745887422559e+09,0,100.0,NULL,NULL,NULL,'MB/s','46e6b3b80d1e786dd38ac8f2');
INSERT INTO "hpc_samples" VALUES('pu33han6xi','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79867573745887422559e+09,0,200.0,NULL,NULL,NULL,'MB/s','46e6b3b80d1e786dd38ac8f2');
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
INSERT INTO "hpc_worker_attempts" VALUES('pu33han6xi-2',1,'pu33han6xi',0,5,0,0,1.81711511611938476562e+01,1.30605282783508300779e+01,'test','succeeded',NULL,'exit code 0','fiw9juyqcx','fiw9juyqcx','15','debug',NULL,NULL,1,1,0,1.79867573750981664653e+09,1798675738.0,1798675744.0,1.79867574332533025748e+09,NULL,NULL,5,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_worker_attempts" VALUES('q8a8edf6wz-2',1,'q8a8edf6wz',0,4,0,0,2.41207408905029296875e+01,1.99814910888671875e+01,NULL,NULL,NULL,NULL,'rtftjm77ed','rtftjm77ed','16','debug',NULL,NULL,1,1,NULL,1.79867574430986809728e+09,1798675745.0,NULL,1.79867574927478170391e+09,NULL,NULL,4,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_worker_attempts" VALUES('t65u5rii63-2',1,'t65u5rii63',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'4tttsainh4','4tttsainh4','17','debug',NULL,NULL,1,1,NULL,1.79867574528979039198e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_worker_attempts" VALUES('5xrmpb6y3a-0',1,'5xrmpb6y3a',0,3,0,0,2.41207408905029296875e+01,2.09667479991912841796e+01,NULL,NULL,NULL,NULL,'ubjcyj2yad','ubjcyj2yad','18','debug',NULL,NULL,1,1,NULL,1.79867574583611822131e+09,1798675746.0,NULL,1.79867574927478170391e+09,NULL,NULL,3,NULL,NULL,NULL,'["localhost"]',NULL);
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
INSERT INTO "hpc_workers" VALUES('pu33han6xi-2','pu33han6xi','test','succeeded',2,1,10,1,0,NULL,'exit code 0',NULL,NULL,NULL,1.89895493984222412109e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('q8a8edf6wz-2','q8a8edf6wz','test','running',2,1,8,1,0,NULL,NULL,NULL,NULL,NULL,1.99814910888671875e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('t65u5rii63-2','t65u5rii63','test','queued',2,1,3,1,0,NULL,'BeginTime',NULL,NULL,NULL,1.99814910888671875e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('5xrmpb6y3a-0','5xrmpb6y3a','test','running',0,0,7,1,0,NULL,NULL,NULL,NULL,NULL,2.09667479991912841796e+01,0,NULL);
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
INSERT INTO "sqlite_sequence" VALUES('hpc_events',101);
COMMIT;
